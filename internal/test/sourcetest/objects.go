package sourcetest

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/fbc"
)

// Foreign is a line of a file-based catalog, of which a snapshot keeps nothing.
const Foreign = `{"schema":"example.notes","version":4.10}` + "\n"

// Walkable is a source of a file-based catalog.
type Walkable interface {
	catalog.Source
	fbc.Walker
}

// WantObjects checks that the source gives the content's lines as its objects,
// and their positions in the file. The content must start with Package("cart").
func WantObjects(t testing.TB, s Walkable, file, content string) {
	t.Helper()
	if got, want := Read(t, s).Position("cart", "", "cart.v1"), (catalog.Position{File: file, Line: 3}); got != want {
		t.Errorf("the bundle is at %v, want %v", got, want)
	}
	var walked strings.Builder
	line := 0
	err := s.Walk(t.Context(), func(object fbc.Object) error {
		line++
		if want := (catalog.Position{File: file, Line: line}); object.Position != want {
			t.Errorf("an object is at %v, want %v", object.Position, want)
		}
		_, err := fmt.Fprintf(&walked, "%s\n", object.JSON)
		return err
	})
	if err != nil || walked.String() != content {
		t.Errorf("got error %v and the objects\n%swant\n%s", err, &walked, content)
	}
	enough := errors.New("enough")
	if err := s.Walk(t.Context(), func(fbc.Object) error { return enough }); err != enough { //nolint:errorlint // it is promised unwrapped
		t.Errorf("got %v, want the visitor's own error", err)
	}
}
