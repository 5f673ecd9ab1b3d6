package text

import "testing"

func TestNamesStayTextInMarkdown(t *testing.T) {
	for words, want := range map[string]string{
		"users of 1.0.0 to 2.0.0: it's gone (Stranded)": "users of 1.0.0 to 2.0.0: it's gone (Stranded)",
		"ask @octo about #12, or www.example.com":       "ask `@octo` about `#12`, or `www.example.com`",
		"<img src=x> [a](https://example.com) *b* and":  "`<img src=x> [a](https://example.com) *b*` and",
		"a` b ``c :smile:":                              "`` a` `` b ``` ``c :smile ```:",
		"two\nlines\x1b[0m and | a\\":                   "`two\\nlines\\x1b[0m` and `| a\\`",
		"(Invalid, a/b.yaml:3)":                         "(Invalid, `a/b.yaml:3`)",
		"; and )":                                       "`;` and `)`",
	} {
		if got := Markdown(words); got != want {
			t.Errorf("%q: got %q, want %q", words, got, want)
		}
	}
}
