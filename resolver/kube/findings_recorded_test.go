package kube_test

import (
	"strings"
	"testing"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

func TestFindingsThatOLMRecorded(t *testing.T) {
	const (
		planned     = "installPlanRef: {name: install-a}, "
		unresolved  = "conditions: [{type: ResolutionFailed, status: True}]"
		planMissing = "conditions: [{type: InstallPlanMissing, status: True}]"
		waiting     = "spec: {approval: Manual, clusterServiceVersionNames: [plain.v2]}, status: {phase: RequiresApproval}"
	)
	plan := func(rest string) string { return in("InstallPlan", "install-a", "", rest) }
	checkFindings(t, map[string]findingCase{
		"a failed upgrade comes before the refusal that hides it": {
			objects: []string{
				ownGroup, following("plain", "stable", "installedCSV: plain.v2, "+unresolved),
				csvOf("plain.v1", "phase: Replacing"), csvOf("plain.v2", `phase: Failed, reason: InstallCheckFailed, message: "it\ncrashed\e[2J"`),
			},
			want: []string{
				`plain error CSVFailed: CSV plain.v2, the upgrade from plain.v1, has failed (InstallCheckFailed): it crashed\x1b[2J`,
				"plain error ResolutionFailed (follows)", "plain note UpgradeInProgress (follows)",
			},
		},
		"a failed dependency": {
			objects: []string{
				ownGroup, following("app", "stable", "installedCSV: app.v1"), csvOf("app.v1", "", catalog.RequiresPackage("global", "1.x")),
				following("global", "stable", "installedCSV: global.v1"), csvOf("global.v1", "phase: Failed"),
			},
			want: []string{"app error CSVFailed (follows): in a dependency, CSV global.v1", "global error CSVFailed: CSV global.v1"},
		},
		"a dependency whose channel is gone": {
			objects: []string{
				ownGroup, following("app", "stable", "installedCSV: app.v1"), csvOf("app.v1", "", catalog.RequiresPackage("global", "1.x")),
				following("global", "gone", "installedCSV: global.v1"), csvOf("global.v1", ""),
			},
			want: []string{"app error ChannelNotFound (follows): in a dependency", "global error ChannelNotFound"},
		},
		"a failed CSV with no subscription": {
			objects: []string{ownGroup, following("plain", "stable", ""), csvOf("old.v1", "phase: Failed")},
			want:    []string{" error CSVFailed: CSV old.v1"},
		},
		"a failed plan comes before its pending CSV": {
			objects: []string{
				ownGroup, crdStoring("ledger", "v1"), following("ledger", "stable", planned+"currentCSV: ledger.v2"),
				plan("status: {phase: Failed, conditions: [{type: Installed, status: False, reason: InstallComponentFailed, message: risky}]}"),
				csvOf("ledger.v2", "phase: Pending, reason: RequirementsNotMet, requirementStatus: [{kind: A, name: a, status: Present}, {kind: B, name: b, status: NotPresent}]", widgetOf("ledger", "v2")),
			},
			want: []string{"ledger error PlanFailed: InstallPlan install-a has failed (InstallComponentFailed): risky => migrate...; then set the plan's status.phase back to Installing...--subresource status", "ledger error CSVPending (follows)...unmet: B b (NotPresent) =>"},
		},
		"a failed plan that is not in the input": {
			objects: []string{ownGroup, following("plain", "stable", planned+"conditions: [{type: InstallPlanFailed, status: True, reason: Broken, message: badly}]")},
			want:    []string{"plain error PlanFailed...(Broken): badly"},
		},
		"a plan that was deleted while it waited": {
			objects: []string{ownGroup, manual("plain", planned+"currentCSV: plain.v2, installedCSV: plain.v1, "+planMissing), csvOf("plain.v1", "")},
			want:    []string{"plain error PlanFailed: InstallPlan install-a was deleted before it installed plain.v2...=> clear that plan"},
		},
		"one that was deleted afterwards": {objects: []string{
			ownGroup, manual("plain", planned+"currentCSV: plain.v2, installedCSV: plain.v2, "+planMissing), csvOf("plain.v2", ""),
		}},
		"a bystander of a failed plan": {objects: []string{
			ownGroup, following("plain", "stable", planned+"currentCSV: plain.v2, installedCSV: plain.v2"), csvOf("plain.v2", ""),
			plan("spec: {clusterServiceVersionNames: [other.v1]}, status: {phase: Failed}"),
		}},
		"a lookup that failed": {
			objects: []string{
				ownGroup, following("plain", "stable", planned),
				plan("status: {phase: Failed, bundleLookups: [{identifier: plain.v2, conditions: [{type: BundleLookupFailed, status: True, reason: DeadlineExceeded}]}]}"),
			},
			want: []string{"plain error UnpackFailed...plain.v2 (DeadlineExceeded)", "plain error PlanFailed (follows)"},
		},
		"a CSV that is only unchecked": {objects: []string{
			ownGroup, following("plain", "stable", "installedCSV: plain.v2"), csvOf("plain.v2", "phase: Pending, reason: RequirementsUnknown"),
		}, want: []string{"plain warning CSVInstalling: CSV plain.v2 is in phase Pending (RequirementsUnknown) => if that lasts"}},
		"a missing CSV": {
			objects: []string{ownGroup, following("plain", "stable", "installedCSV: plain.v1"), csvOf("lab/old.v1", "")},
			want:    []string{"plain error CSVMissing...plain.v1, which does not exist"},
		},
		"no CSVs at all": {objects: []string{ownGroup, following("plain", "stable", "installedCSV: plain.v1")}, want: []string{"plain error CSVMissing...no CSVs at all"}},
		"CSVs could not be listed": {
			objects: []string{ownGroup, following("plain", "stable", "installedCSV: plain.v1")}, options: kube.FindingOptions{Unlisted: []string{"ClusterServiceVersion"}},
		},
		"a plan that waits": {
			objects: []string{ownGroup, manual("plain", planned), plan(waiting)},
			want:    []string{"plain warning AwaitingApproval...install-a...plain.v2 => approve the plan $ -n shop patch installplan install-a"},
		},
		"one that moves two": {
			objects: []string{ownGroup, manual("plain", planned), manual("pinned", planned), plan(strings.Replace(waiting, "[", "[pinned.v2, ", 1))},
			want:    []string{`pinned warning AwaitingApproval...subscriptions "pinned" and "plain"`, `plain warning AwaitingApproval...subscriptions "pinned" and "plain"`},
		},
		"one that is out of date": {
			objects: []string{ownGroup, manual("plain", planned+"currentCSV: plain.v1"), plan(strings.Replace(waiting, "v2", "v1", 1))},
			want:    []string{"plain warning AwaitingApproval...out of date: OLM would now take plain 2.0.0 => delete the plan...$ -n shop delete installplan install-a"},
		},
		"one with a name that a shell would act on": {
			objects: []string{ownGroup, manual("plain", "installPlanRef: {name: 'a; b'}, conditions: [{type: InstallPlanPending, status: True, reason: RequiresApproval}]")},
			want:    []string{"plain warning AwaitingApproval...=> approve the plan$"},
		},
		"one that waits though its subscription is Automatic": {
			objects: []string{ownGroup, following("plain", "stable", planned), plan(waiting)},
			want:    []string{"plain warning AwaitingApproval...has since become Automatic"},
		},
		"one that a neighbour made manual": {
			objects: []string{ownGroup, following("plain", "stable", planned), manual("pinned", ""), plan(waiting)},
			want:    []string{"plain warning AwaitingApproval", `plain warning MixedApproval..."pinned" is Manual`},
		},
		"one that will fail": {
			objects: []string{ownGroup, manual("global", planned), plan(strings.Replace(waiting, "plain.v2", "global.v1", 1))},
			want:    []string{"global error UnsupportedInstallMode", "global warning AwaitingApproval...=> do not approve"},
		},
		"an unhealthy catalog that we could read": {
			objects: []string{ownGroup, following("plain", "stable", "installedCSV: plain.v2"), csvOf("plain.v2", ""), sourceIn("olm/main", "TRANSIENT_FAILURE")},
			want:    []string{"plain warning CatalogUnhealthy...olm/main is TRANSIENT_FAILURE"},
		},
		"a bad poll interval": {objects: []string{ownGroup, following("plain", "stable", ""), in("CatalogSource", "olm/main", "", "status: {reason: InvalidIntervalError}")}},
	}, checked)
}
