package fbc

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/internal/text"
)

const (
	schemaPackage      = "olm.package"
	schemaChannel      = "olm.channel"
	schemaBundle       = "olm.bundle"
	schemaDeprecations = "olm.deprecations"
)

var (
	schemas     = []string{schemaPackage, schemaChannel, schemaBundle, schemaDeprecations}
	blobFields  = []string{"schema", "package", "name", "defaultChannel", "entries", "image", "properties"}
	entryFields = []string{"name", "replaces", "skips", "skipRange", "reference", "message"}
	// propertyTypes are those that bear on resolution.
	propertyTypes = []string{
		"olm.gvk", "olm.package", "olm.csv.metadata", "olm.gvk.required", "olm.package.required",
		"olm.label", "olm.label.required", "olm.constraint", "olm.deprecated",
	}
)

// blob has the fields of all four schemas, so that one pass decodes any of them.
type blob struct {
	Schema         schema          `json:"schema"`
	Package        document.Scalar `json:"package"`
	Name           document.Scalar `json:"name"`
	DefaultChannel document.Scalar `json:"defaultChannel"`
	Image          string          `json:"image"`
	Entries        []blobEntry     `json:"entries"`
	Properties     []blobProperty  `json:"properties"`
	RelatedImages  []blobImage     `json:"relatedImages"`
	Unknown        unknownFields   `json:",embed"`
}

type blobEntry struct {
	Name      document.Scalar   `json:"name"`
	Replaces  document.Scalar   `json:"replaces"`
	Skips     []document.Scalar `json:"skips"`
	SkipRange document.Scalar   `json:"skipRange"`
	Message   document.Scalar   `json:"message"`
	Reference struct {
		Schema string          `json:"schema"`
		Name   document.Scalar `json:"name"`
	} `json:"reference"`
	Unknown unknownFields `json:",embed"`
}

type blobImage struct {
	Image string `json:"image"`
}

type blobProperty struct {
	Type  string         `json:"type"`
	Value jsontext.Value `json:"value"`
}

type unknownFields map[string]document.Skipped

var errJoined = errors.New(`the field appears twice: is a "---" missing between two documents?`)

// schema refuses to be set twice, which would silently drop a whole blob.
type schema string

func (s *schema) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	previous := *s
	if err := document.ReadScalar(dec, (*string)(s)); err != nil || previous == "" {
		return err
	}
	return errJoined
}

// blobReader hands one stream's blobs to the builder.
type blobReader struct {
	*loader
	prefix       string // names the stream in messages
	blob         blob
	properties   []catalog.Property
	misspellings int
}

func (r *blobReader) add(doc document.Document) error {
	r.blob = blob{Entries: r.blob.Entries[:0], Properties: r.blob.Properties[:0]}
	b := &r.blob
	if err := json.Unmarshal(doc.JSON, b, document.Caseless); err != nil {
		// Other schemas are free to use these field names in their own way.
		var header struct {
			Schema schema `json:"schema"`
		}
		if json.Unmarshal(doc.JSON, &header, document.Caseless) == nil && header.Schema != "" && !slices.Contains(schemas, string(header.Schema)) {
			return nil
		}
		return doc.Explain("", err)
	}
	switch b.Schema {
	case "":
		return doc.Errorf("", `the object has no "schema" field: is this file part of the catalog? If not, list it in %s`, ignoreFile)
	case schemaPackage:
		b.Package = b.Name
		r.builder.AddPackage(catalog.PackageSpec{Name: string(b.Name), DefaultChannel: string(b.DefaultChannel)})
	case schemaChannel:
		r.addChannel()
	case schemaBundle:
		r.addBundle(doc)
	case schemaDeprecations:
		r.addDeprecations()
	default:
		r.reportMisspelling(doc, "/schema", "schema", string(b.Schema), schemas)
		return nil
	}
	r.reportUnknown(doc, "", b.Unknown, blobFields)
	for i, e := range b.Entries {
		if len(e.Unknown) > 0 {
			r.reportUnknown(doc, jsontext.Pointer("/entries/"+strconv.Itoa(i)), e.Unknown, entryFields)
		}
	}
	return nil
}

func (r *blobReader) addChannel() {
	entries := make([]catalog.EntrySpec, len(r.blob.Entries))
	for i, e := range r.blob.Entries {
		entries[i] = catalog.EntrySpec{Name: string(e.Name), Replaces: string(e.Replaces), SkipRange: string(e.SkipRange)}
		for _, skipped := range e.Skips {
			entries[i].Skips = append(entries[i].Skips, string(skipped))
		}
	}
	r.builder.AddChannel(catalog.ChannelSpec{Package: string(r.blob.Package), Name: string(r.blob.Name), Entries: entries})
}

func (r *blobReader) addBundle(doc document.Document) {
	b := &r.blob
	r.properties = r.properties[:0]
	for i, p := range b.Properties {
		if !slices.Contains(propertyTypes, p.Type) {
			r.reportMisspelling(doc, jsontext.Pointer("/properties/"+strconv.Itoa(i)), "property type", p.Type, propertyTypes)
		}
		r.properties = append(r.properties, catalog.Property{Type: p.Type, Value: []byte(p.Value)})
	}
	spec := catalog.BundleSpec{Package: string(b.Package), Name: string(b.Name), Image: b.Image, Properties: r.properties}
	for _, related := range b.RelatedImages {
		spec.RelatedImages = append(spec.RelatedImages, related.Image)
	}
	r.builder.AddBundle(spec)
}

func (r *blobReader) addDeprecations() {
	if _, again := r.deprecated.LoadOrStore(r.blob.Package, true); again {
		r.builder.AddProblem(catalog.Problem{
			Reason: catalog.ProblemInvalidDeprecation, Package: string(r.blob.Package), Message: "it has more than one " + schemaDeprecations + " object",
		})
	}
	for _, e := range r.blob.Entries {
		notice := catalog.Deprecation{Package: string(r.blob.Package), Message: string(e.Message)}
		switch schema, name := e.Reference.Schema, string(e.Reference.Name); {
		case schema == schemaChannel && name != "":
			notice.Channel = name
		case schema == schemaBundle && name != "":
			notice.Bundle = name
		case schema != schemaPackage || name != "":
			r.builder.AddProblem(catalog.Problem{
				Reason: catalog.ProblemInvalidDeprecation, Package: notice.Package,
				Message: fmt.Sprintf("a deprecation refers to schema %q and name %q: want %s without a name, or %s or %s with one",
					schema, name, schemaPackage, schemaChannel, schemaBundle),
			})
			continue
		}
		r.builder.AddDeprecation(notice)
	}
}

func (r *blobReader) reportUnknown(doc document.Document, object jsontext.Pointer, unknown unknownFields, known []string) {
	for _, name := range slices.Sorted(maps.Keys(unknown)) {
		r.reportMisspelling(doc, object.AppendToken(name), "field", name, known)
	}
}

// reportMisspelling lists a name that is legal and ignored, but most likely a slip.
func (r *blobReader) reportMisspelling(doc document.Document, at jsontext.Pointer, what, got string, known []string) {
	const mostPerStream = 20 // each costs a pass over its document
	near := text.Near(got, known)
	if len(near) == 0 || r.misspellings == mostPerStream {
		return
	}
	r.misspellings++
	pkg := r.blob.Package
	if pkg == "" {
		pkg = r.blob.Name
	}
	r.builder.AddProblem(catalog.Problem{
		Reason: catalog.ProblemMisspeltField, Package: string(pkg),
		Message: r.prefix + doc.Errorf(at, "unknown %s %q is ignored: did you mean %q?", what, got, near[0]).Error(),
	})
}
