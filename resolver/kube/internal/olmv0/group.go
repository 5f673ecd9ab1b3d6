package olmv0

import (
	"fmt"
	"slices"
	"strings"

	operatorsv1 "github.com/operator-framework/api/pkg/operators/v1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

const serviceAccountKind = "ServiceAccount"

// shippedGroup is the all-namespaces OperatorGroup that comes with OLM.
const shippedGroup = "global-operators"

// targeting says which namespaces an OperatorGroup targets.
type targeting int

const (
	targetsUnknown targeting = iota // there is not exactly one group, or it does not say
	targetsAll
	targetsListed
	targetsNone // its selector matches nothing
)

// operatorGroup is a namespace as its OperatorGroup presents it to operators.
type operatorGroup struct {
	namespace string
	name      string
	object    *operatorsv1.OperatorGroup // nil unless the input has exactly one
	targeting targeting
	targets   []string // sorted, for targetsListed
}

func groupOf(o *store.Store, namespace string) operatorGroup {
	groups := o.In(namespace).Groups
	if len(groups) == 0 && store.ShipsWithGroup(namespace) {
		return operatorGroup{namespace: namespace, name: shippedGroup, targeting: targetsAll}
	}
	s := operatorGroup{namespace: namespace}
	for name, group := range groups {
		if len(groups) == 1 && group.Err == nil {
			s.name, s.object = name, group.Object
			s.targeting, s.targets = targetsOf(group.Object)
		}
	}
	return s
}

func targetsOf(group *operatorsv1.OperatorGroup) (targeting, []string) {
	targets, selector := group.Spec.TargetNamespaces, group.Spec.Selector
	if len(targets) == 0 && selector != nil && len(selector.MatchLabels)+len(selector.MatchExpressions) > 0 {
		targets = group.Status.Namespaces
		if len(targets) == 0 && group.Status.LastUpdated == nil {
			return targetsUnknown, nil
		}
		if len(targets) == 0 {
			return targetsNone, nil
		}
	}
	targets = slices.Compact(slices.Sorted(slices.Values(targets)))
	switch {
	case len(targets) == 0 || slices.Equal(targets, []string{""}):
		return targetsAll, nil
	case slices.ContainsFunc(targets, func(name string) bool { return !validName(name) }):
		return targetsUnknown, nil // a template's placeholder, say
	}
	return targetsListed, targets
}

func validName(name string) bool { return text.ObjectName(name) == name }

// InstallModeRule returns [resolver.InstallModes] for a namespace's OperatorGroup.
// It is nil, which a request ignores, if that group's targets are not known.
func InstallModeRule(o *store.Store, namespace string) resolver.Rule {
	return groupOf(o, namespace).installModeRule()
}

func (s operatorGroup) installModeRule() resolver.Rule {
	if s.targeting != targetsAll && s.targeting != targetsListed {
		return nil
	}
	return resolver.InstallModes(s.namespace, s.targets)
}

func (s operatorGroup) wordTargets() string {
	switch {
	case s.targeting == targetsAll:
		return "all namespaces"
	case slices.Equal(s.targets, []string{s.namespace}):
		return "only its own namespace"
	}
	return text.List(s.targets, "and", 3)
}

// retargeted reports whether the group has been given targets on which OLM has yet to act.
func (s operatorGroup) retargeted() bool {
	if s.object == nil || len(s.object.Status.Namespaces) == 0 || s.installModeRule() == nil {
		return false
	}
	recorded := slices.DeleteFunc(slices.Sorted(slices.Values(s.object.Status.Namespaces)), func(name string) bool { return name == "" })
	return !slices.Equal(slices.Compact(recorded), s.targets)
}

// staticAPIs returns those that a group with staticProvidedAPIs claims. Its annotation lists each as Kind.version.group.
func staticAPIs(group *operatorsv1.OperatorGroup) (apis []catalog.API, static bool) {
	if group == nil || !group.Spec.StaticProvidedAPIs {
		return nil, false
	}
	for item := range strings.SplitSeq(group.Annotations[operatorsv1.OperatorGroupProvidedAPIsAnnotationKey], ",") {
		if parts := strings.SplitN(strings.TrimSpace(item), ".", 3); len(parts) == 3 {
			apis = append(apis, catalog.API{Kind: parts[0], Version: parts[1], Group: parts[2]})
		}
	}
	return apis, true
}

// serviceAccountFinding says if OLM has looked for the account as which it installs, and not found it.
func (s operatorGroup) serviceAccountFinding() (finding.Finding, bool) {
	if s.object == nil || s.object.Spec.ServiceAccountName == "" {
		return finding.Finding{}, false
	}
	account, status := s.object.Spec.ServiceAccountName, s.object.Status
	seen := len(status.Namespaces)+len(status.Conditions) > 0 || status.LastUpdated != nil
	return finding.Finding{
		Code: finding.ServiceAccountMissing, Severity: resolver.SeverityError,
		Cause:   finding.Reference{Kind: serviceAccountKind, Namespace: s.namespace, Name: account},
		Message: fmt.Sprintf("OLM will install nothing in %s: it has not found ServiceAccount %s, which OperatorGroup %q names", s.namespace, account, s.name),
		Next:    "create that ServiceAccount, with the permissions that the operators need, or correct the group's spec.serviceAccountName",
	}, seen && status.ServiceAccountRef == nil
}

// groupCountFinding says what is wrong with the number of a namespace's OperatorGroups, if anything.
func groupCountFinding(o *store.Store, namespace string, in input) (finding.Finding, bool) {
	ns := o.In(namespace)
	groups := store.ByName(ns.Groups)
	f := finding.Finding{Severity: resolver.SeverityError, Cause: finding.Reference{Kind: operatorsv1.OperatorGroupKind, Namespace: namespace}}
	switch {
	case len(groups) > 1:
		names := make([]string, len(groups))
		for i, group := range groups {
			names[i] = fmt.Sprintf("%q", group.Name)
		}
		f.Code, f.Next = finding.TooManyOperatorGroups, "delete all but one of them, keeping the one whose targets the operators there should watch"
		f.Message = fmt.Sprintf("OLM will install nothing in %s: it has %d OperatorGroups, %s", namespace, len(groups), text.List(names, "and", 3))
	case len(groups) == 1 && store.ShipsWithGroup(namespace) && groups[0].UID == "" && groups[0].Name != shippedGroup:
		f.Code, f.Severity = finding.TooManyOperatorGroups, resolver.SeverityWarning
		f.Message = fmt.Sprintf("namespace %s ships with OperatorGroup %q, and OLM will install nothing there if %q joins it", namespace, shippedGroup, groups[0].Name)
		f.Next = fmt.Sprintf("leave out OperatorGroup %q, unless %q was removed", groups[0].Name, shippedGroup)
	case len(groups) == 1 || store.ShipsWithGroup(namespace) || !in.provesNoGroup(ns):
		return finding.Finding{}, false
	case fromCluster(ns.Subscriptions):
		f.Code, f.Next = finding.NoOperatorGroup, "create an OperatorGroup there"
		f.Message = "OLM will install nothing in " + namespace + ": it has no OperatorGroup"
	default:
		f.Code, f.Severity = finding.NoOperatorGroup, resolver.SeverityWarning
		f.Message = "the input has no OperatorGroup for " + namespace + ", and OLM installs nothing without one"
		f.Next = "add an OperatorGroup, unless the cluster has one there"
	}
	return f, true
}
