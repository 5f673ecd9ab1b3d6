package document_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/bulkhead/bulkhead/internal/document"
)

const itemCount = 6000

// longList writes each item with its number.
func longList(head, item, tail string) string {
	var list strings.Builder
	list.WriteString(head)
	for i := range itemCount {
		fmt.Fprintf(&list, item, i)
	}
	return list.String() + tail
}

// readItems gives each item, and then each member after the list, with its line. It takes at most so many parts.
func readItems(r io.Reader, objectBytes int64, parts int) (found []string, taken int, err error) {
	record := func(doc document.Document) {
		for _, item := range doc.Child("items").Children() {
			found = append(found, fmt.Sprintf("%s at %d", item.Child("n").JSON, item.Line("/n")))
		}
		if kind := doc.Child("kind"); kind.JSON != nil {
			found = append(found, fmt.Sprintf("%s at %d after %s", kind.JSON, kind.Line(""), doc.Child("v").JSON))
		}
	}
	offer := func(part document.Document) bool {
		if taken == parts {
			return false
		}
		taken++
		record(part)
		return true
	}
	budget := document.NewBudget(document.Limits{CatalogBytes: 1 << 30, ObjectBytes: objectBytes, AliasBytes: 1 << 20, Depth: 8})
	err = document.WalkLists(context.Background(), r, budget, offer, func(doc document.Document) error {
		record(doc)
		return nil
	})
	return found, taken, err
}

func TestPartsAddUpToTheList(t *testing.T) {
	for name, list := range map[string]string{
		"kubectl's YAML": longList("a: 1\n---\nv: 1\nitems:\n", "- text: |\n    - no item\n\n# nor this\n  n: %d\n", "kind: List\n---\nkind: Next\n"),
		"indented":       longList("v: 1\r\nitems:\r\n", "  -\r\n    l:\r\n    - 1\r\n    n: %d\r\n", "kind: List"),
		"kubectl's JSON": longList("\n{\n \"v\": 1,\n \"items\": [\n", "  {\n   \"text\": \"]}\\\\\",\n   \"n\": %d\n  },\n", "{\"n\":-1}\n ],\n \"kind\":\n\"List\"\n}\n{\"kind\":\"Next\"}"),
		"one line":       longList(`{"v":1,"items":[`, `{"padding":"0123456789","n":%d},`, `{"n":-1}],"kind":"List"}`),
	} {
		want, _, err := readItems(strings.NewReader(list), 32<<20, 0)
		if err != nil || len(want) <= itemCount {
			t.Fatalf("%s: whole, it gives %d items and %v", name, len(want), err)
		}
		// A limit that the whole is over, and then a reader that takes only the first part.
		for parts, limit := range map[int]int64{-1: 70 << 10, 1: 32 << 20} {
			got, taken, err := readItems(iotest.HalfReader(strings.NewReader(list)), limit, parts)
			if err != nil || taken == 0 || !slices.Equal(want, got) {
				t.Errorf("%s: %d parts, error %v (-want +got):\n%.400s", name, taken, err, cmp.Diff(want, got))
			}
		}
	}
}

func TestAnchorsReachAcrossALongList(t *testing.T) {
	got, _, err := readItems(strings.NewReader(longList("items:\n- &first {n: 7}\n", "- {n: %d, padding: 0123456789}\n", "- *first\n")), 32<<20, -1)
	if err != nil || len(got) != itemCount+2 || !strings.HasPrefix(got[itemCount+1], "7 at") {
		t.Errorf("got %d items and %v", len(got), err)
	}
}

func TestFaultInALongListHasItsLine(t *testing.T) {
	for list, want := range map[string]string{
		longList("items:\n", "- {n: %d, padding: 0123456789}\n", "- n: @\n"):             "line 6002: invalid YAML",
		longList("{\"items\":[\n", "{\"n\":%d,\"padding\":\"0123456789\"},\n", "\n{\n]"): "line 6004: invalid JSON",
		longList("{\"items\":[\n", "{\"n\":%d,\"padding\":\"0123456789\"},\n", "{}"):     "line 6002: invalid JSON: unexpected EOF",
	} {
		if _, _, err := readItems(strings.NewReader(list), 32<<20, -1); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTinyValuesAreRefusedUnparsed(t *testing.T) {
	const values = 100_000
	for _, dense := range []string{
		"a: [" + strings.Repeat("0,", values) + "0]", strings.Repeat("- \n", values), strings.Repeat("a:\n", values), strings.Repeat("#\n\n", values),
		`{"a":[` + strings.Repeat("0,", values) + "0]}", `{"items":[` + strings.Repeat("0,", values) + "0]}", "{" + strings.Repeat(`"":0,`, values) + `"":0}`,
		"a: &a [" + strings.Repeat("0,", 1000) + "]\nb: [" + strings.Repeat("*a,", values/1000) + "]",
	} {
		if _, _, err := readItems(strings.NewReader(dense), 1<<20, 0); !errors.Is(err, document.ObjectBytes) || !strings.Contains(err.Error(), "values") {
			t.Errorf("%.20q: got %v", dense, err)
		}
	}
	if _, _, err := readItems(strings.NewReader(`{"a":"\"`+strings.Repeat("[,", values)+`\\"}`), 1<<20, 0); err != nil {
		t.Errorf("punctuation in a string gives %v", err)
	}
}

// FuzzWalkLists checks that reading by member gives what reading whole does.
func FuzzWalkLists(f *testing.F) {
	f.Add("{\"v\":1,\"items\":[{\"n\":1},\n{\"n\":2}],\n\"kind\":\"List\"}\ufeff{}\n---\nitems:\n- n: &a 1\n- n: *a\nkind: List\n")
	f.Fuzz(func(t *testing.T, input string) {
		var results [2][]string
		for i, offer := range []func(document.Document) bool{nil, func(document.Document) bool { return false }} {
			err := document.WalkLists(t.Context(), strings.NewReader(input), document.NewBudget(limits), offer, func(doc document.Document) error {
				value := doc.JSON.Clone()
				if err := value.Compact(); err != nil {
					t.Fatalf("%q is not JSON: %v", value, err)
				}
				results[i] = append(results[i], fmt.Sprintf("%s %d %d", value, doc.Line(""), doc.Line("/items/1")))
				return nil
			})
			if errors.Is(err, document.ErrTooLarge) {
				return // the copy lacks some of the white space
			}
			results[i] = append(results[i], fmt.Sprint(err == nil))
		}
		if diff := cmp.Diff(results[0], results[1]); diff != "" {
			t.Error(diff)
		}
	})
}
