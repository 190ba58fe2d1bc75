package host

import "github.com/ledgestore/ledge/functions/internal/wire"

func (x *Exchange) prepareScratch(f wire.Frame) (job, error) {
	if x.resident == nil {
		return nil, violation("scratch space asked for by what is not an object")
	}
	file := x.resident.Scratch
	if f.Kind == wire.CallClearScratch {
		return func() (wire.Message, error) {
			file.Clear()
			return nil, nil
		}, nil
	}
	var m wire.Block
	if err := wire.Decode(f.Payload, &m); err != nil {
		return nil, err
	}
	return func() (wire.Message, error) {
		if f.Kind == wire.CallWriteScratch {
			return nil, file.Write(m.Number, m.Data)
		}
		data, err := file.Read(m.Number)
		return &wire.Block{Number: m.Number, Data: data}, err
	}, nil
}
