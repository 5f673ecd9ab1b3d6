package text_test

import (
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/bulkhead/bulkhead/internal/text"
)

func TestWording(t *testing.T) {
	for _, c := range []struct{ got, want string }{
		{text.Plain("naïve 日本"), "naïve 日本"},
		{text.Plain("a\x1b[2J\r\nb\u202e\u009b"), `a\x1b[2J\r\nb\u202e\u009b`},
		{text.Clip("abcdefgh", 8), "abcdefgh"},
		{text.Clip("日本語日本語", 10), "日本..."},
		{text.List(nil, "and", 3), ""},
		{text.List([]string{"a", "b", "c"}, "or", 3), "a, b or c"},
		{text.List([]string{"a", "b", "c", "d"}, "and", 2), "a, b and 2 more"},
		{text.ObjectName("ledger-4.10-main-olm"), "ledger-4.10-main-olm"},
	} {
		if c.got != c.want {
			t.Errorf("got %q, want %q", c.got, c.want)
		}
	}
	if got, want := text.Near("stabel", []string{"fast", "stable", "Stabel", "stabel"}), []string{"Stabel", "stable"}; !slices.Equal(got, want) {
		t.Errorf("Near = %q, want %q", got, want)
	}
}

func FuzzOutputIsSafe(f *testing.F) {
	for _, seed := range []string{"", "Stable_V1", "a.-b", "\xff\x00", strings.Repeat("long.", 60) + "x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if plain := text.Clip(text.Plain(s), 20); !utf8.ValidString(plain) || len(plain) > 20 || strings.ContainsFunc(plain, unicode.IsControl) {
			t.Errorf("%q became %q", s, plain)
		}
		name := text.ObjectName(s)
		if faults := validation.IsDNS1123Subdomain(name); len(faults) > 0 || name == text.ObjectName(s+"_") {
			t.Errorf("ObjectName(%q) = %q: invalid or not distinct: %v", s, name, faults)
		}
	})
}
