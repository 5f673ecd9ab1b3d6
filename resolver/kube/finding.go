package kube

import (
	"github.com/bulkhead/bulkhead/resolver"
)

// Code says what a Finding is. A verdict's [resolver.Reason] is one too. More may be added.
type Code string

// What stock OLM will fail on.
const (
	CodeTooManyOperatorGroups  Code = "TooManyOperatorGroups"  // the namespace has several
	CodeNoOperatorGroup        Code = "NoOperatorGroup"        // it has none
	CodeUnsupportedInstallMode Code = "UnsupportedInstallMode" // a bundle cannot watch what the group targets
	CodeAPIOwnedElsewhere      Code = "APIOwnedElsewhere"      // an overlapping group provides one of its APIs
	CodeStoredVersionDropped   Code = "StoredVersionDropped"   // it lacks a version in which objects are stored
	CodeKubeVersion            Code = "KubeVersion"            // its minKubeVersion is too high, or malformed
	CodeRefusedByOLM           Code = "RefusedByOLM"           // we have an answer, but OLM has none for the namespace
)

// What OLM has recorded in the objects.
const (
	CodeCSVFailed        Code = "CSVFailed"        // a CSV has failed
	CodeCSVPending       Code = "CSVPending"       // its requirements are not met
	CodeCSVMissing       Code = "CSVMissing"       // status.installedCSV names one that is absent
	CodePlanFailed       Code = "PlanFailed"       // the InstallPlan has failed, or was deleted too soon
	CodeUnpackFailed     Code = "UnpackFailed"     // a bundle's image could not be unpacked
	CodeResolutionFailed Code = "ResolutionFailed" // OLM could not resolve the namespace
	CodeAwaitingApproval Code = "AwaitingApproval" // the InstallPlan waits for a user
	CodeCatalogUnhealthy Code = "CatalogUnhealthy" // the CatalogSource's status reports a fault
)

// Advice, and what could not be checked.
const (
	CodeBlocksClusterUpgrade Code = "BlocksClusterUpgrade" // olm.maxOpenShiftVersion is below the next version
	CodeNewerChannel         Code = "NewerChannel"         // the default channel goes further
	CodeNotChecked           Code = "NotChecked"           // some input is lacking
)

// Finding is something that is wrong, will go wrong or is worth knowing. Codes
// and severities are stable across releases; the text is not.
type Finding struct {
	Code     Code
	Severity resolver.Severity
	// Namespace and Subscription say whom it concerns. Subscription is empty for
	// a CSV that has none, and both are for CodeNotChecked.
	Namespace    string
	Subscription string
	// Message names the objects, and Next says what to do. Each is one line of
	// plain text. An edit that Next spells out was tried in simulation.
	Message string
	Next    string
	// Cause is the object at fault, which may be absent or yet to be created.
	// Findings with the same Code and Cause have one cause, and can be told once.
	// For CodeNotChecked it has only the Kind, if any, of the objects to supply.
	Cause Reference
	// Consequence says that it follows from another finding in the namespace,
	// whose next step cures both.
	Consequence bool
	// Unchecked is, for CodeNotChecked, the code that could not be ruled out.
	Unchecked Code
}

// Reference names an object.
type Reference struct {
	Kind      string
	Namespace string
	Name      string
}

// Resolution is the answer for one namespace.
type Resolution struct {
	// Request came from [Objects.Request], and has the caller's policy and rules.
	Request resolver.Request
	// Result and Explanations are what [resolver.ExplainAll] gives for it. Either
	// may be nil, to have it worked out.
	Result       *resolver.Result
	Explanations []*resolver.Explanation
	// Background says that its changes can clash with other namespaces', but that
	// its own findings are not wanted.
	Background bool
}

// FindingOptions hold what [Objects.Findings] needs beside the objects.
type FindingOptions struct {
	// KubeVersion and OpenShiftVersion are the cluster's, if known. The second
	// implies the first.
	KubeVersion      string
	OpenShiftVersion string
	// Unlisted names the kinds that could not be listed, so that the absence of
	// such an object proves nothing.
	Unlisted []string
	// Describe allows the only I/O: [catalog.Snapshot.Describe], for each bundle
	// that must be judged and came without its CSV's metadata. A catalog that fails
	// to answer within 15 seconds is not asked again, and its bundles go unchecked.
	Describe bool
}
