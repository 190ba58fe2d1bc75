package binary_test

import (
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/ledgestore/ledge/functions/internal/wasm/internal/binary"
)

// A module that is valid only once adapted would be using what was added to it.
func TestAdaptingMakesNoDamagedModuleValid(t *testing.T) {
	config := wazero.NewRuntimeConfigInterpreter().WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesTailCall)
	valid := func(code []byte) bool {
		_, err := wazero.NewRuntimeWithConfig(t.Context(), config).CompileModule(t.Context(), code)
		return err == nil
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"plain", "linked"} {
		whole, err := os.ReadFile("../../../../testdata/wasm/" + name + ".wasm")
		if err != nil {
			t.Fatal(err)
		}
		if _, adapted, err := binary.Adapt(whole); err != nil || !valid(adapted) {
			t.Fatalf("%s is not valid once adapted: %v", name, err)
		}
		for range 3000 {
			code, at := slices.Clone(whole), random.IntN(len(whole))
			code[at] = byte(random.IntN(1 << random.IntN(8)))
			if _, adapted, err := binary.Adapt(code); err == nil && valid(adapted) && !valid(code) {
				t.Errorf("%s with %#x at %#x became valid", name, code[at], at)
			}
		}
	}
}
