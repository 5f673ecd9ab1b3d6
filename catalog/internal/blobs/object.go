package blobs

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/internal/source"
	"github.com/bulkhead/bulkhead/internal/document"
)

// Object is fbc.Object.
type Object struct {
	Schema, Package, Name string
	JSON                  []byte
	Position              catalog.Position
}

// Walk visits the objects of the files, in lexical order.
func (s Files) Walk(ctx context.Context, visit func(Object) error) error {
	paths, err := s.files(ctx)
	if err != nil {
		return err
	}
	budget := document.NewBudget(source.StreamLimits(s.Limits.WithDefaults()))
	for _, path := range paths {
		err := withFile(s.FS, path, func(r io.Reader) error { return walkObjects(ctx, r, path, budget, visit) })
		if err != nil {
			return err
		}
	}
	return nil
}

// Walk visits the objects of one stream.
func Walk(ctx context.Context, r io.Reader, limits catalog.Limits, visit func(Object) error) error {
	return walkObjects(ctx, r, "", document.NewBudget(source.StreamLimits(limits.WithDefaults())), visit)
}

func walkObjects(ctx context.Context, r io.Reader, file string, budget *document.Budget, visit func(Object) error) error {
	var refusal error
	err := document.Walk(ctx, r, budget, func(doc document.Document) error {
		object, err := identify(doc)
		if err != nil {
			return err
		}
		object.Position = catalog.Position{File: file, Line: doc.Line("")}
		refusal = visit(object)
		return refusal
	})
	return cmp.Or(refusal, streamError(file, err))
}

func identify(doc document.Document) (Object, error) {
	var header struct {
		Schema  schema          `json:"schema"`
		Package document.Scalar `json:"package"`
		Name    document.Scalar `json:"name"`
	}
	if err := json.Unmarshal(doc.JSON, &header, document.Caseless); err != nil {
		other := schemaOf(doc)
		if other == "" || slices.Contains(schemas, other) {
			return Object{}, doc.Explain("", err)
		}
		header.Schema = schema(other)
	}
	switch header.Schema {
	case "":
		return Object{}, noSchema(doc)
	case schemaPackage:
		header.Package = header.Name
	}
	return Object{Schema: string(header.Schema), Package: string(header.Package), Name: string(header.Name), JSON: doc.JSON}, nil
}

// schemaOf returns "" unless the document has exactly one schema. Those that are
// not OLM's are free to use its field names in their own way.
func schemaOf(doc document.Document) string {
	var header struct {
		Schema schema `json:"schema"`
	}
	if json.Unmarshal(doc.JSON, &header, document.Caseless) != nil {
		return ""
	}
	return string(header.Schema)
}
