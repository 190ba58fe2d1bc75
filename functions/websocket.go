package functions

import "github.com/ledgestore/ledge/internal/wspipe"

func (w world) Pipe() (a, b *wspipe.End) { return w.reach.client.Pipe(w.script.Name) }
