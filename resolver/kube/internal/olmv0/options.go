// Package olmv0 says what stock OLM v0 will do with a cluster's objects, and what it has recorded in them.
package olmv0

import (
	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

// Resolution is the answer for one namespace.
type Resolution struct {
	// Request came from [kube.Objects.Request], and has the caller's policy and rules. Its
	// Budget is for all the work on the namespace, and is left at what remains.
	Request resolver.Request
	// Result and Explanations are what [resolver.ExplainAll] gives for it. Either
	// may be nil, to have it worked out.
	Result       *resolver.Result
	Explanations []*resolver.Explanation
	// Stock is set to what stock OLM would choose next, if it did not refuse the
	// namespace. It knows nothing of rules, version ranges or provided APIs.
	Stock *resolver.Result
	// Steps is set to the changes of each of Request's resolutions in turn, to the end of
	// its upgrades, and Final to the answer after the last. Final has changes only if the
	// upgrades loop. It is nil if the way was not followed: see [FindingOptions.Steps].
	Steps [][]resolver.Change
	Final *resolver.Result
	// Background says that its changes can clash with other namespaces', but that
	// its own findings are not wanted.
	Background bool
}

// FindingOptions hold what [kube.Objects.Findings] needs beside the objects.
type FindingOptions struct {
	// KubeVersion and OpenShiftVersion are the cluster's, if known. The second
	// implies the first.
	KubeVersion      string
	OpenShiftVersion string
	// Unlisted names the kinds that could not be listed, so that the absence of
	// such an object proves nothing.
	Unlisted []string
	// Describe allows the only I/O: [catalog.Snapshot.Describe] for each bundle that
	// is judged, and [catalog.Snapshot.Manifests] for each upgrade.
	Describe bool
	// Puller, with Describe, gets the manifests that a catalog does not hold. It may be nil.
	Puller catalog.Puller
	// Steps asks for every [Resolution.Steps]. Without it they are set only where the
	// request's way is the one that was judged.
	Steps bool
	// ForeseenOnly asks just for the bundles that will fail and for RefusedByOLM, with no edits
	// tried. The requests may then be future states, several to a namespace.
	ForeseenOnly bool
	// OwnResolver says that the cluster runs this resolver in place of OLM's. Then the
	// request's own way is the one judged, and nothing is RefusedByOLM.
	OwnResolver bool
}
