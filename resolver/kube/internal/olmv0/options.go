// Package olmv0 says what stock OLM v0 will do with a cluster's objects, and what it has recorded in them.
package olmv0

import (
	"github.com/bulkhead/bulkhead/resolver"
)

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
