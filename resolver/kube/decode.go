package kube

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
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/bulkhead/bulkhead/internal/document"
)

// Read adds the objects of a JSON or YAML stream: single ones, Lists or typed
// lists, as kubectl prints them or people write them. File names the stream in
// errors. Read fails only if the rest of the stream is lost, to bad syntax or a
// limit; one bad object is listed by Errors and costs nothing else.
func (o *Objects) Read(ctx context.Context, file string, r io.Reader) error {
	l := o.Limits.WithDefaults()
	limits := document.Limits{CatalogBytes: l.CatalogBytes, ObjectBytes: cmp.Or(o.Limits.ObjectBytes, 256<<20), AliasBytes: l.AliasBytes, Depth: l.Depth}
	err := document.Walk(ctx, r, document.NewBudget(limits), func(doc document.Document) error {
		o.decode(doc, file, metav1.TypeMeta{})
		return nil
	})
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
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
	fault   *fault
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

// decode adds one object or list. The items of a typed list may leave their type implied.
func (o *Objects) decode(doc document.Document, file string, implied metav1.TypeMeta) {
	if doc.JSON.Kind() == '[' {
		for _, item := range doc.Children() {
			o.decode(item, file, implied)
		}
		return
	}
	d, header := &decoder{doc: doc, members: maps.Collect(doc.Children())}, implied
	decodeMember(d, "apiVersion", &header.APIVersion)
	decodeMember(d, "kind", &header.Kind)
	if itemKind, ok := strings.CutSuffix(header.Kind, "List"); ok && d.members["items"].JSON.Kind() == '[' {
		o.decode(d.members["items"], file, metav1.TypeMeta{APIVersion: header.APIVersion, Kind: itemKind})
	}
	row := d.recognise(header)
	if row == nil && d.fault == nil {
		return
	}
	var metadata metav1.ObjectMeta
	decodeMember(d, "metadata", &metadata)
	if row == nil || row.Namespaced {
		metadata.Namespace = cmp.Or(metadata.Namespace, o.DefaultNamespace, metav1.NamespaceDefault)
	}
	var object runtime.Object
	if row != nil {
		object = row.read(d, header, metadata)
	}
	if metadata.Name == "" && row != nil {
		d.fail("/metadata", errors.New("it has no metadata.name"))
	}
	if d.fault != nil && (header.Kind == crdKind || header.Kind == v1alpha1.InstallPlanKind) {
		return
	}
	if csv, ok := object.(*v1alpha1.ClusterServiceVersion); ok && csv.IsCopied() {
		d.fault = nil
	}
	var err error
	if d.fault != nil {
		err = d.fault.err
		o.errors = append(o.errors, &ObjectError{
			Kind: header.Kind, Namespace: metadata.Namespace, Name: metadata.Name, File: file, Line: d.fault.line, Err: err,
		})
	}
	if metadata.Name != "" {
		o.add(object, err)
	}
}


// decodeJSON adds an object that has no file.
func (o *Objects) decodeJSON(encoded []byte) { o.decode(document.Of(encoded), "", metav1.TypeMeta{}) }
