package manifest

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// passOver reports whether an object of a known kind must not be added, and notes why.
func (r *Reader) passOver(d *decoder, object runtime.Object, metadata metav1.ObjectMeta, from origin) bool {
	kind := d.header.Kind
	note := func(why, next string) {
		r.report(finding.NotRead, d.place(from), d.label()+" is not checked: "+why, next)
	}
	templated := d.fault != nil && metadata.UID == "" && hasPlaceholder(d.doc.JSON)
	_, known := r.definitions[finding.Reference{Kind: kind, Namespace: metadata.Namespace, Name: metadata.Name}]
	switch {
	case from.wrapper != "" && !isDeclarable(kind), from.wrapper == configurationPolicyKind && metadata.Name == "":
		// A policy tests for these, and never makes them.
	case from.applied && known:
		// The cluster's own copy has a status.
	case templated && kind == store.CRDKind:
		// It cannot have stored versions yet.
	case d.fault != nil && (kind == store.CRDKind || kind == v1alpha1.InstallPlanKind):
		note(d.fault.err.Error(), "correct it, or fetch it again")
	case templated && from.wrapper == templateKind && kind != store.ConfigMapKind:
		note("it uses a parameter that has no value", "check the output of oc process")
	case templated && from.lenient() && kind != store.ConfigMapKind:
		note("it is templated", nextRender)
	case d.fault == nil && metadata.UID == "" && (from.lenient() || known) && isPatch(object, from):
		note("it names no package or catalog, so it can only patch another", nextKustomize+", or the objects of the cluster")
	default:
		return false
	}
	return true
}

// isDeclarable reports whether people make objects of the kind. OLM makes the others.
func isDeclarable(kind string) bool {
	return slices.Contains([]string{v1alpha1.SubscriptionKind, operatorsv1.OperatorGroupKind, v1alpha1.CatalogSourceKind, store.ConfigMapKind, store.ExtensionKind, store.ClusterCatalogKind}, kind)
}

// hasPlaceholder looks for those of Go, Jinja, shell and OpenShift templates.
func hasPlaceholder(value []byte) bool {
	return bytes.Contains(value, []byte("{{")) || bytes.Contains(value, []byte("${"))
}

func isPatch(object runtime.Object, from origin) bool {
	switch typed := object.(type) {
	case *store.ClusterExtension:
		return typed.Spec.Source.Catalog.PackageName == ""
	case *store.ClusterCatalog:
		return typed.Spec.Source.Image.Ref == ""
	}
	s, ok := object.(*v1alpha1.Subscription)
	if !ok {
		return false
	}
	return s.Spec == nil || s.Spec.CatalogSource == "" && (s.Spec.Package == "" || from.wrapper == configurationPolicyKind)
}

// isMeantForOLM reports whether a fault in an object of no known kind could hide one of OLM's.
func (d *decoder) isMeantForOLM() bool {
	for _, member := range d.members {
		group, _, _ := strings.Cut(string(member.Scalar()), "/")
		if group == v1alpha1.GroupName || text.Misspells(group, v1alpha1.GroupName) {
			return true
		}
	}
	return d.members["items"].JSON != nil && bytes.Contains(d.doc.JSON, []byte(v1alpha1.GroupName+"/v"))
}

// noteUnknown notes what bears on operators in an object of a kind that is not read.
func (r *Reader) noteUnknown(d *decoder, from origin) {
	for name, member := range d.doc.Children() {
		if name == "metadata" || name == "status" {
			continue // they hold copies and examples
		}
		if found := findSubscription(member); found.JSON != nil {
			r.report(finding.NotRead, place{from.file, found.Line("")}, "a Subscription inside "+d.label()+" is not checked",
				"check the manifests that come of it")
			return
		}
	}
}

var subscriptionText = regexp.MustCompile(`kind["']?: *["']?Subscription\b`)

// findSubscription returns the first value that is a Subscription, the spec of one, or
// the text of one. A reference to one has neither metadata nor a spec.
func findSubscription(doc document.Document) document.Document {
	named := bytes.Contains(doc.JSON, []byte(v1alpha1.SubscriptionKind)) && bytes.Contains(doc.JSON, []byte(v1alpha1.GroupName))
	switch {
	case !named && !bytes.Contains(doc.JSON, []byte(`"sourceNamespace"`)):
		return document.Document{}
	case subscriptionText.MatchString(string(doc.Scalar())),
		doc.Child("source").Scalar() != "" && doc.Child("sourceNamespace").Scalar() != "",
		doc.Child("kind").Scalar() == v1alpha1.SubscriptionKind && (doc.Child("metadata").JSON != nil || doc.Child("spec").JSON != nil):
		return doc
	}
	for _, child := range doc.Children() {
		if found := findSubscription(child); found.JSON != nil {
			return found
		}
	}
	return document.Document{}
}
