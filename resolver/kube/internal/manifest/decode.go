package manifest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// Read adds the objects of a JSON or YAML stream: single ones, Lists or typed
// lists, as kubectl prints them or people write them, and those inside
// open-cluster-management policies and OpenShift Templates. File names the stream in
// errors. Read fails only if the rest of the stream is lost, to bad syntax or a
// limit; one bad object is listed by Errors and costs nothing else.
func (r *Reader) Read(ctx context.Context, file string, in io.Reader) error {
	if err := r.read(ctx, in, origin{file: file}); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}

func (r *Reader) read(ctx context.Context, in io.Reader, from origin) error {
	offer := func(part document.Document) bool { return r.decodePart(part, from) }
	return document.WalkLists(ctx, in, document.NewBudget(r.streamLimits()), offer, func(doc document.Document) error {
		r.decode(doc, from)
		return nil
	})
}

func (r *Reader) streamLimits() document.Limits {
	l := r.Store.Limits.WithDefaults()
	return document.Limits{CatalogBytes: l.CatalogBytes, ObjectBytes: cmp.Or(r.Store.Limits.ObjectBytes, 256<<20), AliasBytes: l.AliasBytes, Depth: l.Depth}
}

// decodePart adds some items of a long list, unless that must wait for the list's
// kind, which kubectl prints last.
func (r *Reader) decodePart(part document.Document, from origin) (taken bool) {
	d := newDecoder(part, from)
	if d.header.Kind != "" {
		return r.decodeItems(d, from)
	}
	for _, item := range d.members["items"].Children() {
		if item.Child("kind").JSON == nil {
			return false
		}
	}
	r.decode(d.members["items"], from)
	return true
}

// decodeItems adds the items, and reports whether the object is a list that has any.
func (r *Reader) decodeItems(d *decoder, from origin) bool {
	itemKind, isList := strings.CutSuffix(d.header.Kind, "List")
	if !isList || d.members["items"].JSON.Kind() != '[' {
		return false
	}
	from.implied = metav1.TypeMeta{APIVersion: d.header.APIVersion, Kind: itemKind}
	r.decode(d.members["items"], from)
	return true
}

// decode adds one object, or those in a list, policy or template.
func (r *Reader) decode(doc document.Document, from origin) {
	if doc.JSON.Kind() == '[' {
		for _, item := range doc.Children() {
			r.decode(item, from)
		}
		return
	}
	d := newDecoder(doc, from)
	if d.header.Kind == clusterVersionKind && d.group() == clusterVersionGroup {
		r.readClusterVersion(d, from)
		return
	}
	opened := r.decodeItems(d, from) || r.unwrap(d, from)
	row := d.recognise(d.header)
	if row != nil {
		r.decodeKnown(d, row, from)
		return
	}
	if d.fault != nil && (!from.lenient() || d.isMeantForOLM()) {
		r.reject(d, r.metadata(d, true, from), from)
	} else if !opened {
		r.noteUnknown(d, from)
	}
}

func (r *Reader) decodeKnown(d *decoder, row *kindRow, from origin) {
	r.met++
	if from.wrapper != "" {
		delete(d.members, "status") // at most a hope
	}
	metadata := r.metadata(d, row.Namespaced, from)
	object := row.read(d, d.header, metadata)
	if metadata.Name == "" {
		d.fail("/metadata", errors.New("it has no metadata.name"))
	}
	if csv, ok := object.(*v1alpha1.ClusterServiceVersion); ok && csv.IsCopied() {
		r.Add(csv)
		return
	}
	if d.header.Kind == store.ConfigMapKind && metadata.UID == "" {
		r.noteUnknown(d, from) // manifests for some tool to apply
	}
	if r.passOver(d, object, metadata, from) {
		return
	}
	var err error
	if d.fault != nil {
		err = d.fault.err
	}
	// Most ConfigMaps are about other things. One that holds a catalog will fail it with this error.
	if err != nil && (d.header.Kind != store.ConfigMapKind || !from.lenient()) {
		r.reject(d, metadata, from)
	}
	if metadata.Name != "" {
		ref := finding.Reference{Kind: d.header.Kind, Namespace: metadata.Namespace, Name: metadata.Name}
		if from.written {
			object = applied(object, r.Store.Get(ref.Kind, ref.Namespace, ref.Name))
		}
		r.define(ref, definition{d.place(from), object}, err)
	}
}

func (r *Reader) metadata(d *decoder, namespaced bool, from origin) metav1.ObjectMeta {
	var metadata metav1.ObjectMeta
	decodeMember(d, "metadata", &metadata)
	if namespaced {
		metadata.Namespace = cmp.Or(metadata.Namespace, from.namespace, r.DefaultNamespace, metav1.NamespaceDefault)
	} else {
		metadata.Namespace = "" // kustomize gives one to every kind that it does not know
	}
	return metadata
}

// reject lists the decoder's fault.
func (r *Reader) reject(d *decoder, metadata metav1.ObjectMeta, from origin) {
	r.errors = append(r.errors, &ObjectError{
		Kind: d.header.Kind, Namespace: metadata.Namespace, Name: metadata.Name, File: from.file, Line: d.fault.line, Err: d.fault.err,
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

func (d *decoder) place(from origin) place { return place{from.file, d.doc.Line("")} }

func (d *decoder) group() string {
	group, _, _ := strings.Cut(d.header.APIVersion, "/")
	return group
}

// label names the object in a message.
func (d *decoder) label() string {
	return label(cmp.Or(d.header.Kind, "document with no kind"), string(d.members["metadata"].Child("name").Scalar()))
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
