package manifest

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/bulkhead/bulkhead/internal/document"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

const (
	policyGroup             = "policy.open-cluster-management.io"
	policyKind              = "Policy"
	configurationPolicyKind = "ConfigurationPolicy"
	operatorPolicyKind      = "OperatorPolicy"
)

// unwrap adds the objects that a policy or template would make, and reports whether d is one.
func (s *Set) unwrap(ctx context.Context, d *decoder, from origin) bool {
	var open func(context.Context, *decoder, origin)
	switch kind, group := d.header.Kind, d.group(); {
	case kind == policyKind && group == policyGroup:
		open = s.openPolicy
	case kind == configurationPolicyKind && group == policyGroup:
		open = s.openConfigurationPolicy
	case kind == operatorPolicyKind && group == policyGroup:
		open = s.openOperatorPolicy
	case kind == templateKind && (group == templateGroup || group == "v1"):
		open = s.openTemplate
	case kind == policyGeneratorKind, kind == policyGenTemplateKind:
		s.noteGenerator(ctx, d, from)
		return true
	default:
		return false
	}
	from.wrapper, from.implied, from.method, from.dropNamespace = d.header.Kind, metav1.TypeMeta{}, applying, false
	from.stored = from.stored || d.members["metadata"].Child("uid").Scalar() != ""
	from.remediation = cmp.Or(from.remediation, strings.ToLower(string(d.members["spec"].Child("remediationAction").Scalar())))
	seen := s.seen()
	open(ctx, d, from)
	if s.seen() == seen && !bytes.Contains(bytes.ToLower(d.doc.JSON), []byte(mustNotHave)) {
		s.noteUnknown(d, from) // it may be under a misspelt field
	}
	return true
}

// expansion is what policies and templates have given rise to.
type expansion struct {
	objects, bytes int64
	refused        bool
}

// bytesPerObject is what an object is taken to cost, once it is decoded and checked.
const bytesPerObject = 32 << 10

// mayExpand counts what a wrapper is about to add, and rejects the first that goes past a limit.
func (s *Set) mayExpand(wrapper *decoder, objects, size int, from origin) bool {
	e, limit := &s.expanded, s.Limits.WithDefaults().CatalogBytes
	e.objects, e.bytes = e.objects+int64(objects), e.bytes+int64(size)
	var err error
	if most := max(limit/bytesPerObject, 1000); e.objects > most {
		err = fmt.Errorf("what policies and templates expand to is %w of %d objects", document.CatalogBytes, most)
	} else if e.bytes > limit {
		err = fmt.Errorf("what policies and templates expand to is %w of %d bytes", document.CatalogBytes, limit)
	}
	if err != nil && !e.refused {
		e.refused = true
		s.rejectWrapper(wrapper, "", err, from)
	}
	return err == nil
}

// rejectWrapper takes the namespace of the objects that are lost, if it is known. The wrapper's own does not matter.
func (s *Set) rejectWrapper(wrapper *decoder, namespace string, err error, from origin) {
	faulty := *wrapper
	faulty.fault = &fault{wrapper.doc.Line(""), err}
	s.reject(&faulty, metav1.ObjectMeta{Namespace: namespace, Name: string(wrapper.members["metadata"].Child("name").Scalar())}, from)
}

const mustNotHave = "mustnothave"

func methodOf(complianceType document.Document) method {
	switch strings.ToLower(string(complianceType.Scalar())) {
	case "mustonlyhave":
		return replacing
	case mustNotHave:
		return removing
	}
	return merging
}

func (s *Set) openPolicy(ctx context.Context, d *decoder, from origin) {
	spec := d.members["spec"]
	if disabled, _ := spec.Child("disabled").Scalar().Bool(); disabled {
		if found, _ := findDeclared(spec); found.JSON != nil {
			s.report(causeDisabled, d.position(from), "", d.label()+" is not checked: it is disabled")
		}
		return
	}
	for _, template := range spec.Child("policy-templates").Children() {
		s.decode(ctx, template.Child("objectDefinition"), from)
	}
}

func (s *Set) openConfigurationPolicy(ctx context.Context, d *decoder, from origin) {
	spec := d.members["spec"]
	s.openObjectTemplates(ctx, d, spec.Child("object-templates"), from)
	raw := spec.Child("object-templates-raw")
	text := []byte(raw.Scalar())
	if !mentionsAny(text, operatorWords) {
		return
	}
	if hasPlaceholder(text) {
		if declaresOperators(text) {
			s.report(causePolicyTemplate, from.position(raw.Line("")), "", "the raw templates of "+d.label()+" are not checked: only a cluster can fill them in")
		}
		return
	}
	err := document.Each(text, s.streamLimits(), func(templates document.Document) error {
		s.openObjectTemplates(ctx, d, raw.Rewritten(templates.JSON), from)
		return nil
	})
	if err != nil {
		s.rejectWrapper(d, "", fmt.Errorf("spec.object-templates-raw: %w", err), from)
	}
}

// objectTemplate is an object of a ConfigurationPolicy, with the namespaces that it goes in.
type objectTemplate struct {
	object     document.Document
	method     method
	namespaces []string
}

func (s *Set) openObjectTemplates(ctx context.Context, policy *decoder, templates document.Document, from origin) {
	selected := selectedNamespaces(policy.members["spec"].Child("namespaceSelector"))
	var all []objectTemplate
	var objects, size int
	for _, template := range templates.Children() {
		t := objectTemplate{object: template.Child("objectDefinition"), method: methodOf(template.Child("complianceType")), namespaces: []string{from.namespace}}
		d := newDecoder(t.object, from)
		if t.method == removing && (from.remediation != "enforce" || !isDeclarable(d.header.Kind) || d.members["status"].JSON != nil) {
			continue // it only reports, or depends on what OLM writes
		}
		metadata := d.members["metadata"]
		unchecked := func(namespace, what string) {
			s.report(causeSelector, d.position(from), namespace, d.label()+" is not checked: only a cluster can say which "+what+" "+policy.label()+" selects")
		}
		switch namespace := string(metadata.Child("namespace").Scalar()); {
		case d.group() != v1alpha1.GroupName && d.group() != store.ExtensionGroup || !isDeclarable(d.header.Kind):
		case metadata.Child("name").Scalar() == "":
			if template.Child("objectSelector").JSON != nil && (d.members["spec"].JSON != nil || t.method == removing) {
				unchecked(namespace, "objects")
			}
			continue // with no selector it only reports
		case namespace != "" || d.group() == store.ExtensionGroup:
		case len(selected) == 0:
			unchecked("", "namespaces")
			continue
		default:
			t.namespaces = selected
		}
		all, objects, size = append(all, t), objects+len(t.namespaces), size+len(t.namespaces)*len(t.object.JSON)
	}
	if !s.mayExpand(policy, objects, size, from) {
		return
	}
	for _, t := range all {
		for _, from.namespace = range t.namespaces {
			from.method = t.method
			s.decode(ctx, t.object, from)
		}
	}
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
