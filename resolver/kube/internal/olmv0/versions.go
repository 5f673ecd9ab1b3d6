package olmv0

import (
	"fmt"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/platform"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

// kubeRules test a minKubeVersion. The zero value tests nothing.
type kubeRules struct {
	wellFormed resolver.Rule
	// These are nil if the cluster's version is unknown, and disagree only if its patch level is.
	lastPatch, firstPatch resolver.Rule
}

func newKubeRules(options FindingOptions) (rules kubeRules, err error) {
	const aboveAll = "999.0"
	version := options.KubeVersion
	if version == "" && options.OpenShiftVersion != "" {
		// A release that is too old or too new to map leaves the version unknown.
		version, _ = platform.KubeVersionOf(options.OpenShiftVersion)
	}
	rules.wellFormed, err = platform.StrictMinKubeVersion(aboveAll)
	if err != nil || version == "" {
		return rules, err
	}
	rules.lastPatch, err = platform.StrictMinKubeVersion(version)
	if err != nil {
		return rules, err
	}
	rules.firstPatch, err = resolver.MinKubeVersion(version)
	return rules, err
}

func (j *judgement) checkKubeVersion(rules kubeRules, b *catalog.Bundle) {
	switch {
	case rules.wellFormed == nil || b.MinKubeVersion() == "":
	case rules.wellFormed(b) != nil:
		j.fail(finding.KubeVersion, rules.wellFormed(b).Error(), "tell the operator's authors: OLM needs a minKubeVersion such as 1.30.0")
	case rules.lastPatch == nil:
		j.lack(lackKubeVersion, b.Name())
	case rules.lastPatch(b) != nil:
		j.fail(finding.KubeVersion, rules.lastPatch(b).Error(), "upgrade the cluster, or use an older version of the operator")
	case rules.firstPatch(b) != nil:
		j.lack(lackKubePatch, b.Name())
	}
}

// nextRelease is the minor version of OpenShift that follows the cluster's.
type nextRelease struct {
	version string
	allows  resolver.Rule // nil if the cluster's version is unknown
}

func newNextRelease(openShift string) (nextRelease, error) {
	if openShift == "" {
		return nextRelease{}, nil
	}
	present, err := platform.OpenShift(openShift)
	if err != nil {
		return nextRelease{}, err
	}
	next := nextRelease{version: fmt.Sprintf("%d.%d", present.Major, present.Minor+1)}
	next.allows, err = resolver.MaxOpenShiftVersion(next.version)
	return next, err
}
