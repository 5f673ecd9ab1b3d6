package manifest

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

const (
	policyGroup             = "policy.open-cluster-management.io"
	policyKind              = "Policy"
	configurationPolicyKind = "ConfigurationPolicy"
	operatorPolicyKind      = "OperatorPolicy"
)

// unwrap adds the objects that a policy or template would make, and reports whether d is one.
func (r *Reader) unwrap(d *decoder, from origin) bool {
	var open func(*decoder, origin)
	switch kind, group := d.header.Kind, d.group(); {
	case kind == policyKind && group == policyGroup:
		open = r.openPolicy
	case kind == configurationPolicyKind && group == policyGroup:
		open = r.openConfigurationPolicy
	case kind == operatorPolicyKind && group == policyGroup:
		open = r.openOperatorPolicy
	case kind == templateKind && (group == templateGroup || group == "v1"):
		open = r.openTemplate
	default:
		return false
	}
	from.wrapper, from.implied = d.header.Kind, metav1.TypeMeta{}
	from.applied = from.applied || d.members["metadata"].Child("uid").Scalar() != ""
	seen := r.seen()
	open(d, from)
	if r.seen() == seen && !bytes.Contains(bytes.ToLower(d.doc.JSON), []byte(mustNotHave)) {
		r.noteUnknown(d, from) // it may be under a misspelt field
	}
	return true
}

// seen grows with each object that is added, noted or rejected.
func (r *Reader) seen() int { return r.met + len(r.findings) + len(r.errors) }

// expand adds an object that a wrapper gave rise to, unless there are too many.
func (r *Reader) expand(wrapper *decoder, doc document.Document, from origin) {
	limit := r.Store.Limits.WithDefaults().CatalogBytes
	if r.expanded > limit {
		return
	}
	r.expanded += int64(len(doc.JSON))
	if r.expanded > limit {
		r.rejectWrapper(wrapper, fmt.Errorf("what policies and templates expand to is %w of %d bytes", document.CatalogBytes, limit), from)
		return
	}
	r.decode(doc, from)
}

func (r *Reader) rejectWrapper(wrapper *decoder, err error, from origin) {
	faulty := *wrapper
	faulty.fault = &fault{wrapper.doc.Line(""), err}
	r.reject(&faulty, r.metadata(&faulty, true, from), from)
}

const mustNotHave = "mustnothave"

func forbids(template document.Document) bool {
	return strings.EqualFold(string(template.Child("complianceType").Scalar()), mustNotHave)
}

func (r *Reader) openPolicy(d *decoder, from origin) {
	spec := d.members["spec"]
	if disabled, _ := spec.Child("disabled").Scalar().Bool(); disabled {
		if findSubscription(spec).JSON != nil || bytes.Contains(spec.JSON, []byte(operatorPolicyKind)) {
			r.report(finding.NotRead, d.place(from), d.label()+" is not checked: it is disabled", "check it again with spec.disabled false")
		}
		return
	}
	for _, template := range spec.Child("policy-templates").Children() {
		r.decode(template.Child("objectDefinition"), from)
	}
}

func (r *Reader) openConfigurationPolicy(d *decoder, from origin) {
	spec := d.members["spec"]
	r.openObjectTemplates(d, spec.Child("object-templates"), from)
	raw := spec.Child("object-templates-raw")
	if !mentionsAny(raw.JSON, operatorWords) {
		return
	}
	if hasPlaceholder(raw.JSON) {
		r.report(finding.NotRead, place{from.file, raw.Line("")}, "the raw templates of "+d.label()+" are not checked: they are templated",
			"check the objects that it makes on a cluster")
		return
	}
	err := document.Each([]byte(raw.Scalar()), r.streamLimits(), func(templates document.Document) error {
		r.openObjectTemplates(d, raw.Rewritten(templates.JSON), from)
		return nil
	})
	if err != nil {
		r.rejectWrapper(d, fmt.Errorf("spec.object-templates-raw: %w", err), from)
	}
}

func (r *Reader) openObjectTemplates(policy *decoder, templates document.Document, from origin) {
	selected := selectedNamespaces(policy.members["spec"].Child("namespaceSelector"))
	for _, template := range templates.Children() {
		object := template.Child("objectDefinition")
		switch {
		case forbids(template):
		case object.Child("metadata", "namespace").Scalar() != "" || !needsNamespace(newDecoder(object, from)):
			r.expand(policy, object, from)
		case len(selected) == 0:
			r.report(finding.NotRead, place{from.file, object.Line("")},
				newDecoder(object, from).label()+" is not checked: only a cluster can say which namespaces "+policy.label()+" selects",
				"give it a metadata.namespace, or check the objects that it makes on a cluster")
		default:
			for _, namespace := range selected {
				in := from
				in.namespace = namespace
				r.expand(policy, object, in)
			}
		}
	}
}

func needsNamespace(d *decoder) bool {
	return d.group() == v1alpha1.GroupName && isDeclarable(d.header.Kind)
}

// selectedNamespaces returns none unless the selector only lists their names.
func selectedNamespaces(selector document.Document) []string {
	var names []string
	for _, included := range selector.Child("include").Children() {
		name := string(included.Scalar())
		if strings.ContainsAny(name, "*?[{") {
			return nil
		}
		names = append(names, name)
	}
	for _, excluded := range selector.Child("exclude").Children() {
		names = slices.DeleteFunc(names, func(name string) bool {
			matches, _ := path.Match(string(excluded.Scalar()), name) // a malformed pattern matches nothing
			return matches
		})
	}
	for _, byLabel := range []string{"matchLabels", "matchExpressions"} {
		if len(maps.Collect(selector.Child(byLabel).Children())) > 0 {
			return nil
		}
	}
	return names
}
