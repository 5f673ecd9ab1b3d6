package manifest

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"
	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// leaveOut reports whether an object of a known kind must not be added, and says why if that matters.
func (s *Set) leaveOut(d *decoder, c change, hasUID, hasStatus bool) bool {
	kind, from, namespace := c.ref.Kind, c.from, c.ref.Namespace
	if d.members["metadata"].Child("namespace").JSON == nil && from.namespace == "" {
		namespace = "" // whatever renders it may give it one
	}
	note := func(why cause, because string) { s.report(why, c.at, namespace, d.label()+" is not checked: "+because) }
	declared := isOLMs(kind) && isDeclarable(kind)
	templated := d.fault != nil && !hasUID && hasPlaceholder(d.doc.JSON)
	bodiless := !hasUID && hasStatus && d.members["spec"].JSON == nil && from.wrapper == "" && from.lenient() && d.fault == nil
	switch {
	case from.wrapper != "" && !isDeclarable(kind):
		// A policy tests for these, and never makes them.
	case kind == store.CRDKind && d.fault != nil && !hasUID && (templated || !hasStatus):
		// It cannot have stored versions yet.
	case bodiless, c.ref.Name == "" && !hasUID && isOLMs(kind) && !declared && d.fault == nil:
		note(causeFragment, "it is only part of one, as in a health check")
	case d.fault != nil && (kind == store.CRDKind || kind == v1alpha1.InstallPlanKind) && !templated:
		note(causeDamaged, d.fault.err.Error())
	case !templated || !from.lenient() || kind == store.ConfigMapKind:
		return false
	case !declared:
		// Only a cluster's own copy would count.
	case from.wrapper == templateKind:
		note(causeParameter, "it uses a parameter that has no value")
	case from.wrapper != "":
		note(causePolicyTemplate, "only a cluster can fill in its template")
	default:
		note(causeTemplate, "it is templated")
	}
	return true
}

// declaredKinds are those of OLM's kinds whose objects people make. OLM makes the others.
var declaredKinds = []string{
	v1alpha1.SubscriptionKind, operatorsv1.OperatorGroupKind, v1alpha1.CatalogSourceKind, store.ExtensionKind, store.ClusterCatalogKind,
}

func isDeclarable(kind string) bool {
	return kind == store.ConfigMapKind || slices.Contains(declaredKinds, kind)
}

func isOLMs(kind string) bool {
	return kind != store.ConfigMapKind && kind != store.CRDKind && kind != store.PodKind
}

// hasPlaceholder looks for those of Go, Jinja, shell and OpenShift templates.
func hasPlaceholder(value []byte) bool {
	return bytes.Contains(value, []byte("{{")) || bytes.Contains(value, []byte("${"))
}

// literal returns "" for a value that has still to be rendered.
func literal(value string) string {
	if strings.ContainsAny(value, "{$") {
		return ""
	}
	return value
}

// isPartial reports whether an object lacks what every one of its kind has.
func isPartial(object runtime.Object, from origin) bool {
	switch o := object.(type) {
	case *store.ClusterExtension:
		return o.Spec.Source.Catalog.PackageName == ""
	case *store.ClusterCatalog:
		return o.Spec.Source.Image.Ref == ""
	case *v1alpha1.CatalogSource:
		return from.method == merging && o.Spec.SourceType == ""
	case *v1alpha1.Subscription:
		if o.Spec == nil || from.method != merging {
			return o.Spec == nil || o.Spec.CatalogSource == "" && o.Spec.Package == ""
		}
		return o.Spec.CatalogSource == "" || o.Spec.CatalogSourceNamespace == "" || o.Spec.Package == ""
	}
	return false
}

// isMeantForOLM reports whether a fault in an object of no known kind could hide one of OLM's.
func (d *decoder) isMeantForOLM() bool {
	for _, member := range d.members {
		group, _, _ := strings.Cut(string(member.Scalar()), "/")
		if group == v1alpha1.GroupName || group == store.ExtensionGroup || text.Misspells(group, v1alpha1.GroupName) {
			return true
		}
	}
	return d.members["items"].JSON != nil && bytes.Contains(d.doc.JSON, []byte(v1alpha1.GroupName+"/v"))
}

// noteUnknown reports what may declare or patch an operator in an object of a kind that is not read.
func (s *Set) noteUnknown(d *decoder, from origin) {
	if from.stored || d.members["metadata"].Child("uid").JSON != nil {
		return // it is on a cluster already, and so is what comes of it
	}
	if strings.HasPrefix(d.header.APIVersion, "kustomize.config.k8s.io/") && from.rendered == nil {
		s.report(causeKustomization, d.position(from), "", "a kustomization is not rendered")
		return
	}
	for name, member := range d.doc.Children() {
		if name == "metadata" || name == "status" {
			continue // they hold copies and examples
		}
		if found, what := findDeclared(member); found.JSON != nil {
			s.report(causeEmbedded, from.position(found.Line("")), "", what+" inside "+d.label()+" is not checked")
			return
		}
	}
}

// declaredKind matches the line, of YAML or JSON, that gives one of declaredKinds or an OperatorPolicy.
var declaredKind = regexp.MustCompile(`kind["']?\s*[:=] *["']?(` + strings.Join(declaredKinds, "|") + "|" + operatorPolicyKind + `)\b`)

// patchedFields are the paths by which a JSON patch changes what a Subscription installs.
var patchedFields = []string{"/spec/channel", "/spec/source", "/spec/startingCSV", "/spec/installPlanApproval"}

// declaresOperators reports whether some text, which need not parse, has an object of declaredKinds, or the spec or a patch of one.
func declaresOperators(text []byte) bool {
	return (mentionsAny(text, operatorWords) || mentionsAny(text, patchedFields)) && declaredKind.Match(text) || bytes.Contains(text, []byte("sourceNamespace:"))
}

// findDeclared returns the first value that is an object of declaredKinds, or the spec, the text
// or a patch of one, and says which. A reference to one has neither metadata nor a spec.
func findDeclared(doc document.Document) (found document.Document, what string) {
	if !mentionsAny(doc.JSON, declaredKinds) && !mentionsAny(doc.JSON, []string{`"sourceNamespace"`, operatorPolicyKind}) && !mentionsAny(doc.JSON, patchedFields) {
		return found, ""
	}
	text, kind, target := []byte(doc.Scalar()), string(doc.Child("kind").Scalar()), string(doc.Child("target", "kind").Scalar())
	switch {
	case mentionsAny(text, operatorWords) && declaredKind.Match(text):
		return doc, "the text of a manifest of kind " + string(declaredKind.FindSubmatch(text)[1])
	case doc.Child("source").Scalar() != "" && doc.Child("sourceNamespace").Scalar() != "":
		return doc, "the spec of a Subscription"
	case slices.Contains(declaredKinds, target) && doc.Child("patch").JSON != nil:
		return doc, "a patch for kind " + target
	case target == "" && doc.Child("target").JSON != nil && mentionsAny(doc.Child("patch").JSON, patchedFields):
		return doc, "a patch that may be for a Subscription"
	case kind == operatorPolicyKind || slices.Contains(declaredKinds, kind) && mentionsAny(doc.Child("apiVersion").JSON, operatorWords):
		if doc.Child("metadata").JSON != nil || doc.Child("spec").JSON != nil {
			return doc, label(kind, string(doc.Child("metadata", "name").Scalar()))
		}
	}
	for _, child := range doc.Children() {
		if found, what := findDeclared(child); found.JSON != nil {
			return found, what
		}
	}
	return found, ""
}
