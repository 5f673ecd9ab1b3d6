package catalog

import (
	"context"
	"errors"
	"fmt"
	"testing"
)

// countdown is a context that ends once it has been asked so many times.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	c.left--
	if c.left < 0 {
		return context.DeadlineExceeded
	}
	return nil
}

func constrained(values ...string) *Bundle {
	var spec BundleSpec
	for _, value := range values {
		spec.Properties = append(spec.Properties, Property{Type: typeConstraint, Value: []byte(value)})
	}
	return NewBundle(spec, Limits{})
}

func plainBundles(count int) (bundles []*Bundle) {
	for i := range count {
		bundles = append(bundles, NewBundle(BundleSpec{Package: "p", Version: fmt.Sprintf("1.%d.0", i)}, Limits{}))
	}
	return bundles
}

const anyPackage = `{"cel":{"rule":"properties.exists(p, p.type == 'olm.package')"}}`

func TestAFloodOfScansDisplacesOnlyItsLike(t *testing.T) {
	var memo scanMemo
	bundles := plainBundles(100)
	remembered := func(r *Requirement) bool {
		providers, err := memo.search(&countdown{t.Context(), 1}, r, bundles)
		return err == nil && len(providers) == len(bundles)
	}
	scanned := func(value string, among []*Bundle) *Requirement {
		r := constrained(value).Requirements()[0]
		if _, err := memo.search(t.Context(), r, among); err != nil {
			t.Fatal(err)
		}
		return r
	}
	before := scanned(anyPackage, bundles)
	for i := range 3 * maxScans {
		scanned(fmt.Sprintf(`{"not":{"constraints":[{"gvk":{"kind":"K%d"}}]}}`, i), bundles[:10])
	}
	after := scanned(`{"cel":{"rule":"size(properties) > 0"}}`, bundles)
	if !remembered(before) || !remembered(after) || memo.size.Load() > maxScans {
		t.Errorf("of %d entries, the earlier is kept: %t; the later: %t", memo.size.Load(), remembered(before), remembered(after))
	}
}

func TestAScanGoesOnWhereItStopped(t *testing.T) {
	var memo scanMemo
	bundles, r := plainBundles(100), constrained(anyPackage).Requirements()[0]
	for calls := 1; calls < 20; calls++ {
		providers, err := memo.search(&countdown{t.Context(), 50}, r, bundles)
		if err == nil {
			if calls == 1 || len(providers) != len(bundles) {
				t.Errorf("call %d found %d providers", calls, len(providers))
			}
			return
		}
	}
	t.Error("short searches never added up to a whole one")
}

func TestRulesOfAnInstalledBundleWaitForAContext(t *testing.T) {
	b := constrained(anyPackage, `{"cel":{"rule":"1 +"}}`, `{"cel":{"rule":"true"}}`)
	if b.rare.rules.progress.count != 0 {
		t.Error("NewBundle ran CEL rules")
	}
	err := b.CheckRules(&countdown{t.Context(), 3})
	unchecked := b.Requirements()
	if len(unchecked) != 3 || !errors.Is(err, context.DeadlineExceeded) || b.rare.rules.progress.count != 1 {
		t.Errorf("cut short: %d requirements, %d checked, error %v", len(unchecked), b.rare.rules.progress.count, err)
	}
	if _, err := unchecked[0].Test(&countdown{t.Context(), 0}, b); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a rule ran after its context ended: %v", err)
	}
	if b.Err() == nil || len(b.Requirements()) != 2 {
		t.Errorf("in the end: %d requirements, and fault %v", len(b.Requirements()), b.Err())
	}
}
