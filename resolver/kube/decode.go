package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"

	"github.com/blang/semver/v4"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	operatorsv2 "github.com/operator-framework/api/pkg/operators/v2"
	corev1 "k8s.io/api/core/v1"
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
	kind := d.recognise(header)
	if kind == "" && d.fault == nil {
		return
	}
	var metadata metav1.ObjectMeta
	decodeMember(d, "metadata", &metadata)
	metadata.Namespace = cmp.Or(metadata.Namespace, o.DefaultNamespace, metav1.NamespaceDefault)
	object := d.object(kind, header, metadata)
	if metadata.Name == "" && kind != "" {
		d.fail("/metadata", errors.New("it has no metadata.name"))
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

// object returns nil for a kind that is not read.
func (d *decoder) object(kind string, header metav1.TypeMeta, metadata metav1.ObjectMeta) runtime.Object {
	switch kind {
	case v1alpha1.SubscriptionKind:
		s := &v1alpha1.Subscription{TypeMeta: header, ObjectMeta: metadata}
		decodeMember(d, "spec", &s.Spec)
		decodeMember(d, "status", &s.Status)
		return s
	case v1alpha1.CatalogSourceKind:
		c := &v1alpha1.CatalogSource{TypeMeta: header, ObjectMeta: metadata}
		decodeMember(d, "spec", &c.Spec)
		decodeMember(d, "status", &c.Status)
		return c
	case v1alpha1.ClusterServiceVersionKind:
		return d.csv(header, metadata)
	case operatorsv1.OperatorGroupKind:
		g := &operatorsv1.OperatorGroup{TypeMeta: header, ObjectMeta: metadata}
		decodeMember(d, "spec", &g.Spec)
		return g
	case operatorConditionKind:
		c := &operatorsv2.OperatorCondition{TypeMeta: header, ObjectMeta: metadata}
		decodeMember(d, "spec", &c.Spec)
		decodeMember(d, "status", &c.Status)
		return c
	case configMapKind:
		c := &corev1.ConfigMap{TypeMeta: header, ObjectMeta: metadata}
		decodeMember(d, "data", &c.Data)
		return c
	}
	return nil
}

// csv skips most of the spec, which is large and has no bearing on resolution.
func (d *decoder) csv(header metav1.TypeMeta, metadata metav1.ObjectMeta) *v1alpha1.ClusterServiceVersion {
	type api struct {
		Name    string `json:"name"`
		Group   string `json:"group"`
		Version string `json:"version"`
		Kind    string `json:"kind"`
	}
	type apis struct {
		Owned    []api `json:"owned"`
		Required []api `json:"required"`
	}
	var spec struct {
		Version     *string `json:"version"`
		Replaces    string  `json:"replaces"`
		CRDs        apis    `json:"customresourcedefinitions"`
		APIServices apis    `json:"apiservicedefinitions"`
	}
	var status struct {
		Phase  v1alpha1.ClusterServiceVersionPhase `json:"phase"`
		Reason v1alpha1.ConditionReason            `json:"reason"`
	}
	decodeMember(d, "spec", &spec)
	decodeMember(d, "status", &status)
	csv := &v1alpha1.ClusterServiceVersion{TypeMeta: header, ObjectMeta: metadata}
	csv.Spec.Replaces, csv.Status.Phase, csv.Status.Reason = spec.Replaces, status.Phase, status.Reason
	if spec.Version != nil {
		var err error
		if csv.Spec.Version.Version, err = semver.ParseTolerant(*spec.Version); err != nil {
			d.fail("/spec/version", fmt.Errorf("spec.version %q is not a semantic version", *spec.Version))
		}
	}
	describe := func(crds, services []api) (c []v1alpha1.CRDDescription, s []v1alpha1.APIServiceDescription) {
		for _, a := range crds {
			c = append(c, v1alpha1.CRDDescription{Name: a.Name, Version: a.Version, Kind: a.Kind})
		}
		for _, a := range services {
			s = append(s, v1alpha1.APIServiceDescription{Name: a.Name, Group: a.Group, Version: a.Version, Kind: a.Kind})
		}
		return c, s
	}
	crds, services := &csv.Spec.CustomResourceDefinitions, &csv.Spec.APIServiceDefinitions
	crds.Owned, services.Owned = describe(spec.CRDs.Owned, spec.APIServices.Owned)
	crds.Required, services.Required = describe(spec.CRDs.Required, spec.APIServices.Required)
	if _, err := annotatedProperties(csv); err != nil {
		d.fail(jsontext.Pointer("/metadata/annotations").AppendToken(propertiesAnnotation), err)
	}
	return csv
}
