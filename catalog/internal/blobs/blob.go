package blobs

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/catalog/internal/bulk"
	"github.com/bulkhead/bulkhead/catalog/internal/source"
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
	Icon           document.Span   `json:"icon"`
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
	Type  string        `json:"type"`
	Value document.Span `json:"value"`
}

type unknownFields map[string]document.Skipped

var (
	errJoined   = errors.New(`the field appears twice: is a "---" missing between two documents?`)
	errBundle   = errors.New(`this is part of a bundle directory, not of a catalog: "opm render" makes a catalog's olm.bundle object of a bundle`)
	errNoSchema = errors.New(`the object has no "schema" field: is this file part of the catalog? If not, list it in ` + ignoreFile)
)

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
	builder      *recorder
	file         string
	tally        tally
	blob         blob
	properties   []catalog.Property
	misspellings int
}

func (r *blobReader) add(doc document.Document) error {
	r.blob = blob{Entries: r.blob.Entries[:0], Properties: r.blob.Properties[:0], RelatedImages: r.blob.RelatedImages[:0]}
	b := &r.blob
	if err := json.Unmarshal(doc.JSON, b, document.Caseless); err != nil {
		other := schemaOf(doc)
		if other == "" || slices.Contains(schemas, other) {
			return doc.Explain("", err)
		}
		*b = blob{Schema: schema(other)}
	}
	at := catalog.Position{File: r.file, Line: doc.Line("")}
	if kind := b.templateKind(); kind != "" {
		if r.tally.templates == nil {
			r.tally.templates = []template{{kind, at}}
		}
		if b.Schema != schemaBundle {
			return nil
		}
	}
	switch b.Schema {
	case "":
		return noSchema(doc)
	case schemaPackage:
		b.Package = b.Name
		r.addPackage(b.Icon.In(doc.JSON), at)
	case schemaChannel:
		r.addChannel(at)
	case schemaBundle:
		r.addBundle(doc, at)
	case schemaDeprecations:
		r.addDeprecations(at)
	default:
		r.reportMisspelling(doc, "/schema", "schema", string(b.Schema), schemas)
		return r.builder.Err()
	}
	if len(b.Unknown) > 0 {
		r.reportUnknown(doc, "", b.Unknown, blobFields)
	}
	for i, e := range b.Entries {
		if len(e.Unknown) > 0 {
			r.reportUnknown(doc, jsontext.Pointer("/entries/"+strconv.Itoa(i)), e.Unknown, entryFields)
		}
	}
	return r.builder.Err()
}

func noSchema(doc document.Document) error {
	if doc.Child("kind").Scalar() == "ClusterServiceVersion" {
		return doc.Errorf("", "%w", errBundle)
	}
	return doc.Errorf("", "%w", errNoSchema)
}

func (r *blobReader) addPackage(written []byte, at catalog.Position) {
	name := string(r.blob.Name)
	r.tally.packages = append(r.tally.packages, name)
	r.builder.AddPackage(catalog.PackageSpec{Name: name, DefaultChannel: string(r.blob.DefaultChannel), Position: at})
	if len(written) == 0 {
		return
	}
	var icon struct {
		Data      []byte          `json:"base64data"`
		MediaType document.Unread `json:"mediatype"`
	}
	if err := json.Unmarshal(written, &icon, document.Caseless, jsonv1.ParseBytesWithLooseRFC4648(true)); err != nil {
		_, err = document.Describe(err)
		r.builder.AddProblem(catalog.Problem{
			Reason: catalog.ProblemInvalidMetadata, Package: name, Message: "its icon is malformed: " + err.Error(), Rejected: true, Harmless: true,
		})
	}
}

func (r *blobReader) addChannel(at catalog.Position) {
	entries := make([]catalog.EntrySpec, len(r.blob.Entries))
	for i, e := range r.blob.Entries {
		entries[i] = catalog.EntrySpec{Name: string(e.Name), Replaces: string(e.Replaces), SkipRange: string(e.SkipRange)}
		for _, skipped := range e.Skips {
			entries[i].Skips = append(entries[i].Skips, string(skipped))
		}
	}
	r.builder.AddChannel(catalog.ChannelSpec{Package: string(r.blob.Package), Name: string(r.blob.Name), Entries: entries, Position: at})
}

func (r *blobReader) addBundle(doc document.Document, at catalog.Position) {
	b := &r.blob
	r.properties = r.properties[:0]
	var summary bulk.Summary[catalog.InstallMode]
	identities := 0
	for i, p := range b.Properties {
		if p.Type == schemaPackage {
			identities++
		}
		if value := p.Value.In(doc.JSON); !summary.Take(p.Type, value) {
			r.properties = append(r.properties, catalog.Property{Type: p.Type, Value: value})
		}
		if !slices.Contains(propertyTypes, p.Type) {
			r.reportMisspelling(doc, jsontext.Pointer("/properties/"+strconv.Itoa(i)), "property type", p.Type, propertyTypes)
		}
	}
	spec := catalog.BundleSpec{Package: string(b.Package), Name: string(b.Name), Image: b.Image, Properties: r.properties, Position: at}
	// The bulk is taken out here, and not by the builder, so that the journal has none.
	if spec.HasManifests = len(summary.Manifests) > 0; spec.Image == "" {
		spec.Manifests = summary.Manifests
	} else {
		summary.ReadManifests(source.StreamLimits(r.builder.Limits))
	}
	spec.MinKubeVersion, spec.InstallModes, spec.OwnsAPIServices, spec.Err = summary.MinKubeVersion, summary.InstallModes, summary.OwnsAPIServices, summary.Err
	spec.SuggestedNamespace, spec.RelatedImages = summary.SuggestedNamespace, make([]string, 0, len(b.RelatedImages))
	for _, related := range b.RelatedImages {
		spec.RelatedImages = append(spec.RelatedImages, related.Image)
	}
	if spec.Package != "" {
		r.tally.bundles++
	}
	r.builder.AddBundle(spec)
	if summary.Malformed != nil {
		r.builder.AddProblem(catalog.Problem{
			Reason: catalog.ProblemInvalidMetadata, Package: spec.Package, Bundle: spec.Name, Message: summary.Malformed.Error(), Rejected: true, Harmless: true,
		})
	}
	if identities > 1 { // the builder drops exact repeats, which registries make
		r.builder.AddProblem(catalog.Problem{
			Reason: catalog.ProblemInvalidBundle, Package: spec.Package, Bundle: spec.Name, Message: "it has more than one olm.package property", Rejected: true,
		})
	}
}

func (r *blobReader) addDeprecations(at catalog.Position) {
	var bundles []string
	r.tally.deprecated = append(r.tally.deprecated, string(r.blob.Package))
	for _, e := range r.blob.Entries {
		notice := catalog.Deprecation{Package: string(r.blob.Package), Message: string(e.Message)}
		switch schema, name := e.Reference.Schema, string(e.Reference.Name); {
		case schema == schemaChannel && name != "":
			notice.Channel = name
		case schema == schemaBundle && name != "":
			notice.Bundle, bundles = name, append(bundles, name)
		case schema != schemaPackage || name != "":
			r.builder.AddProblem(catalog.Problem{
				Reason: catalog.ProblemInvalidDeprecation, Package: notice.Package, Rejected: true,
				Message: fmt.Sprintf("a deprecation refers to schema %q and name %q: want %s without a name, or %s or %s with one",
					schema, name, schemaPackage, schemaChannel, schemaBundle),
			})
			continue
		}
		r.builder.AddDeprecation(notice)
	}
	r.builder.AddDeprecationList(string(r.blob.Package), bundles, at)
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
		Message: prefix(r.file) + doc.Errorf(at, "unknown %s %q is ignored: did you mean %q?", what, got, near[0]).Error(),
	})
}
