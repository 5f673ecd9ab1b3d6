package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// decodePart adds some items of a long list, unless that must wait for the list's
// kind, which kubectl prints last.
func (s *Set) decodePart(ctx context.Context, part document.Document, from origin) (taken bool) {
	d := newDecoder(part, from)
	if d.header.Kind != "" {
		return s.decodeItems(ctx, d, from)
	}
	for _, item := range d.members["items"].Children() {
		if item.Child("kind").JSON == nil {
			return false
		}
	}
	s.decode(ctx, d.members["items"], from)
	return true
}

// decodeItems adds the items, and reports whether the object is a list that has any.
func (s *Set) decodeItems(ctx context.Context, d *decoder, from origin) bool {
	itemKind, isList := strings.CutSuffix(d.header.Kind, "List")
	if !isList || d.members["items"].JSON.Kind() != '[' {
		return false
	}
	from.implied = metav1.TypeMeta{APIVersion: d.header.APIVersion, Kind: itemKind}
	s.decode(ctx, d.members["items"], from)
	return true
}

// decode adds one object, or those in a list, policy or template.
func (s *Set) decode(ctx context.Context, doc document.Document, from origin) {
	if doc.JSON.Kind() == '[' {
		for _, item := range doc.Children() {
			s.decode(ctx, item, from)
		}
		return
	}
	d := newDecoder(doc, from)
	s.hasText, s.hasKind = true, s.hasKind || d.header.Kind != ""
	switch kind := d.header.Kind; {
	case kind == clusterVersionKind && d.group() == clusterVersionGroup:
		s.readClusterVersion(d, from)
	case kind == store.PodKind && d.header.APIVersion == "v1" && from.wrapper == "" && d.members["status"].Child("phase").JSON != nil:
		s.readPod(d, from)
	case kind == imageSetKind && from.wrapper == "" && from.file != "":
		s.met++
		s.imageSets = append(s.imageSets, ImageSet{Position: d.position(from)})
	default:
		opened := s.decodeItems(ctx, d, from) || s.unwrap(ctx, d, from)
		switch row := d.recognise(d.header); {
		case row != nil:
			s.decodeKnown(d, row, from)
		case d.fault != nil && (!from.lenient() || d.isMeantForOLM()):
			s.reject(d, s.metadata(d, true, from), from)
		case !opened:
			s.noteUnknown(d, from)
		}
	}
}

func (s *Set) decodeKnown(d *decoder, row *kindRow, from origin) {
	s.met++
	_, hasStatus := d.members["status"]
	if from.wrapper != "" {
		delete(d.members, "status") // A status inside a policy is desired state, not observed state.
	}
	metadata := s.metadata(d, row.Namespaced, from)
	c := change{
		ref:    finding.Reference{Kind: d.header.Kind, Namespace: metadata.Namespace, Name: metadata.Name},
		object: row.read(d, d.header, metadata), at: d.position(from), from: from,
		defaulted: from.folder != nil && row.Namespaced && d.members["metadata"].Child("namespace").Scalar() == "",
	}
	if csv, ok := c.object.(*v1alpha1.ClusterServiceVersion); ok && csv.IsCopied() {
		if from.method == asStored {
			s.changes = append(s.changes, c)
		}
		return
	}
	if c.ref.Kind == store.ConfigMapKind && metadata.UID == "" {
		s.noteUnknown(d, from) // manifests for some tool to apply
	}
	if s.leaveOut(d, c, metadata.UID != "", hasStatus) {
		return
	}
	if metadata.Name == "" {
		d.fail("/metadata", errors.New("it has no metadata.name"))
	}
	if d.fault != nil {
		c.err = d.fault.err
		// Most ConfigMaps are about other things. One that holds a catalog will fail it with this error.
		if c.ref.Kind != store.ConfigMapKind || !from.lenient() {
			s.reject(d, metadata, from)
		}
	}
	if isDeclarable(c.ref.Kind) {
		c.spec = d.members["spec"].JSON.Clone()
		c.partial = c.err == nil && metadata.UID == "" && from.method != asStored && isPartial(c.object, from)
	}
	if metadata.Name != "" {
		s.changes = append(s.changes, c)
	}
}

func (s *Set) metadata(d *decoder, namespaced bool, from origin) metav1.ObjectMeta {
	var metadata metav1.ObjectMeta
	decodeMember(d, "metadata", &metadata)
	if from.dropNamespace || !namespaced { // kustomize gives one to every kind that it does not know
		metadata.Namespace = ""
	}
	if namespaced {
		metadata.Namespace = cmp.Or(metadata.Namespace, from.namespace, s.DefaultNamespace, metav1.NamespaceDefault)
	}
	return metadata
}

// reject lists the decoder's fault.
func (s *Set) reject(d *decoder, metadata metav1.ObjectMeta, from origin) {
	at := from.position(d.fault.line)
	s.errors = append(s.errors, &ObjectError{
		Kind: d.header.Kind, Namespace: literal(metadata.Namespace), Name: metadata.Name, File: at.File, Line: at.Line, Err: d.fault.err,
	})
}

// fault is an error at a place in the object being decoded.
type fault struct {
	line int
	err  error
}

// decoder reads the top-level members of one object separately, so that a
// fault in one loses no other. It keeps the first fault.
type decoder struct {
	doc     document.Document
	members map[string]document.Document
	header  metav1.TypeMeta
	fault   *fault
}

func newDecoder(doc document.Document, from origin) *decoder {
	d := &decoder{doc: doc, members: maps.Collect(doc.Children()), header: from.implied}
	decodeMember(d, "apiVersion", &d.header.APIVersion)
	decodeMember(d, "kind", &d.header.Kind)
	return d
}

func (d *decoder) position(from origin) catalog.Position { return from.position(d.doc.Line("")) }

func (d *decoder) group() string {
	group, _, _ := strings.Cut(d.header.APIVersion, "/")
	return group
}

// label names the object in a message.
func (d *decoder) label() string {
	if d.header.Kind == "" {
		return "a document with no kind"
	}
	return label(d.header.Kind, string(d.members["metadata"].Child("name").Scalar()))
}

func label(kind, name string) string {
	if name == "" {
		return "a nameless " + kind
	}
	return fmt.Sprintf("%s %q", kind, text.Clip(name, 80))
}

func (d *decoder) fail(at jsontext.Pointer, err error) {
	if d.fault == nil && err != nil {
		d.fault = &fault{d.doc.Line(at), err}
	}
}

func decodeMember[T any](d *decoder, name string, into *T) {
	member, ok := d.members[name]
	if !ok {
		return
	}
	if err := json.Unmarshal(member.JSON, into, asWritten); err != nil {
		at, cause := document.Describe(err)
		separator := "."
		if at == "" {
			separator = ": "
		}
		d.fail(jsontext.Pointer("/"+name)+at, fmt.Errorf("%s%s%w", name, separator, cause))
		document.Salvage(member.JSON, into, asWritten)
	}
}
