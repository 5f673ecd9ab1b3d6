package resolver_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/bulkhead/bulkhead/internal/test/oracle"
	"github.com/bulkhead/bulkhead/resolver"
)

// steeredSource lets each byte decide one draw of the generator, until they run out.
type steeredSource struct {
	bytes []byte
	rest  rand.Source
}

func (s *steeredSource) Uint64() uint64 {
	draw := s.rest.Uint64()
	if len(s.bytes) > 0 {
		draw, s.bytes = uint64(s.bytes[0])<<56|draw>>8, s.bytes[1:]
	}
	return draw
}

// damageWorld takes four bytes at a time: two pick a text, and two what overwrites it.
func damageWorld(w oracle.World, damage []byte, junk string) {
	texts := w.Texts()
	for edit := range slices.Chunk(damage[:len(damage)/4*4], 4) {
		target := texts[(int(edit[0])<<8|int(edit[1]))%len(texts)]
		if edit[2] < 64 {
			*target = junk
		} else {
			*target = *texts[(int(edit[2])<<8|int(edit[3]))%len(texts)]
		}
	}
}

func FuzzResolve(f *testing.F) {
	for seed, junk := range []string{"", "ant.v1.0.0", ">=1.0.0 || || <0.1.0", "two\nlines\x1b[2J", "\xff", strings.Repeat("é", 300)} {
		f.Add(uint64(seed), []byte{200, 90, 255}, []byte(nil), junk)
		for field := range byte(12) {
			f.Add(uint64(seed), []byte(nil), []byte{0, field, 0, 0, field, 77, 99, field}, junk)
		}
	}
	f.Fuzz(func(t *testing.T, seed uint64, steering, damage []byte, junk string) {
		w := oracle.Generate(rand.New(&steeredSource{steering, rand.NewPCG(seed, 0)}), oracle.Options{Outage: seed%3 == 0})
		damageWorld(w, damage, junk)
		c := worldCase{t: t, seed: int(seed), world: w, request: w.Request()}
		// The deadline only turns a hang into a failure that names its input.
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		var err error
		if c.result, err = resolver.Resolve(ctx, c.request); errors.Is(err, resolver.ErrInvalidRequest) && len(damage) > 0 {
			return // Damage can give two objects one name, or one none.
		}
		c.must(err)
		c.must(oracle.CheckResult(c.request, c.result))
		c.checkWording()
		_, err = resolver.UpgradePath(ctx, c.request)
		c.must(err)
		if len(damage) == 0 {
			c.checkAgainstOracle()
		}
	})
}
