package catalog

import "testing"

func FuzzRecognise(f *testing.F) {
	for _, value := range []string{
		`{"group":"a.io","kind":"<A>","version":"v1"}`, `{"group":"","kind":"A","version":"v1"}`, `{"packageName":"a","version":"1.0.0"}`,
		`{"group":"a\u002eio","kind":"A","version":"v1"}`, `{"group":"a\",\"kind":"A","version":"v1"}`, "{\"packageName\":\"\xff\",\"version\":\"1\"}",
		`{"packageName":"a","version":"1.0.0","release":"1"}`, `{"packageName":"a","version":"1.0.0"}}`, `{"packageName":"a","version":"}`,
	} {
		f.Add(value)
	}
	f.Fuzz(func(t *testing.T, value string) {
		for _, propertyType := range []string{typeAPI, typePackage, typeRequiredAPI} {
			written := propertyKey{propertyType, value}
			got, want := newPropertyTable(Limits{}).recognise(written), newPropertyTable(Limits{}).decode(written)
			if got != nil && (got.propertyKey != want.propertyKey || got.api != want.api || got.pkg != want.pkg || want.err != nil || want.requirement != nil) {
				t.Errorf("%s %s: recognised as %+v, but decoded as %+v", propertyType, value, got, want)
			}
		}
	})
}

func TestUsualSpellingsAreRecognised(t *testing.T) {
	for _, written := range []propertyKey{
		{typeAPI, `{"group":"a.io","kind":"A","version":"v1"}`}, {typePackage, `{"packageName":"a","version":"1.0.0"}`},
	} {
		if newPropertyTable(Limits{}).recognise(written) == nil {
			t.Errorf("%v is decoded the slow way", written)
		}
	}
}
