// Package finding has the one form in which a check, a preview, an audit, a route
// or a mirror says that something is wrong, will go wrong or is worth knowing.
package finding

import (
	"slices"
	"strings"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/extension"
)

// Finding is one fault, risk or remark, with its next step. Codes and severities are stable across
// releases; the text is not, and every fact that a program needs is in another field.
type Finding struct {
	Code     Code
	Severity resolver.Severity
	// Subject is whom it concerns. It is zero for one about the input as a whole.
	Subject
	// Bundles names the bundles concerned, lowest version first.
	Bundles []string
	// Version is the version of OpenShift on which a route meets it.
	Version string
	// Position is where a file declares the subject, if one does.
	Position catalog.Position

	// Cause is the object at fault, which may be absent or yet to be created.
	// Findings with the same Code and Cause can be told once. Where no object is at fault,
	// its Kind is just a word for the sort of cause, such as "Link" or "Cluster".
	Cause Reference
	// Consequence says that it follows from another finding, whose next step cures both.
	Consequence bool
	// Reason is that of the verdict behind it, if the Code does not say.
	Reason resolver.Reason
	// Unchecked is, for NotChecked, the code that could not be ruled out.
	Unchecked Code

	// Message names the objects, and Next says what to do. Each is one line of plain text.
	Message string
	Next    string
	// Action is Next as data. An edit in it was tried in simulation.
	Action Action

	// Accepted is set by [Accept.Mark]. A finding that was accepted fails nothing.
	Accepted Acceptance
}

// String gives the subject, the message and the code.
func (f Finding) String() string {
	return strings.TrimPrefix(f.Subject.String()+": ", ": ") + f.Message + " [" + string(f.Code) + "]"
}

// Subject is a subscription, a namespace, a ClusterExtension, or a catalog's package or channel.
type Subject struct {
	// Cluster is set if there are several.
	Cluster      string
	Namespace    string
	Subscription string
	Extension    string
	Package      string
	Channel      string
}

// String gives the subject's names, less the cluster's, with slashes between them.
func (s Subject) String() string {
	names := []string{s.Namespace, s.Subscription, s.Extension, s.Package, s.Channel}
	return strings.Join(slices.DeleteFunc(names, func(name string) bool { return name == "" }), "/")
}

// hasOperator reports whether the subject is narrower than a namespace.
func (s Subject) hasOperator() bool {
	return s.Subscription != "" || s.Extension != "" || s.Package != ""
}

// Reference names an object.
type Reference struct {
	Kind      string
	Namespace string
	Name      string
}

// Action is a next step that a program can take. It is zero if there is only advice.
type Action struct {
	// Remedy is an edit to a subscription.
	Remedy *resolver.Remedy
	// ExtensionRemedy is a series of edits to a ClusterExtension.
	ExtensionRemedy *extension.Remedy
	// Entries are to be put in the subject's channel, in place of any of the same names.
	Entries []catalog.EntrySpec
	// Patch has the edits to an ImageSetConfiguration.
	Patch []Patch
	// Kubectl has the arguments of a kubectl command, less those that choose the cluster.
	Kubectl []string
	// Supply is the input that is lacking.
	Supply Input
	// Raise names the field of [catalog.Limits] that was exceeded.
	Raise string
}

// Patch is one edit to a YAML file, in the terms of JSON Patch.
type Patch struct {
	Position catalog.Position
	// Op is "add", "replace" or "remove". Path points into the file as it was before any edit.
	Op, Path string
	// Value is YAML.
	Value string
}

// Input is something that the caller can supply. More may be added.
type Input string

// The inputs.
const (
	InputKubeVersion      Input = "KubeVersion"      // the cluster's version of Kubernetes
	InputOpenShiftVersion Input = "OpenShiftVersion" // that of OpenShift
	InputCatalog          Input = "Catalog"          // the content of the catalog in Cause
	InputObjects          Input = "Objects"          // the objects of the kind in Cause
	InputManifests        Input = "Manifests"        // a way to pull bundles' images
	InputBudget           Input = "Budget"           // more time
)

// Compare puts the graver finding first.
func Compare(a, b Finding) int {
	order := []resolver.Severity{resolver.SeverityError, resolver.SeverityWarning, resolver.SeverityNote}
	return slices.Index(order, a.Severity) - slices.Index(order, b.Severity)
}
