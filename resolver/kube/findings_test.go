package kube_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

func TestSeverityOfVerdicts(t *testing.T) {
	held := func(channel, want string, more ...string) findingCase {
		return findingCase{objects: append([]string{ownGroup, following("plain", channel, "installedCSV: plain.v1"), csvOf("plain.v1", "")}, more...), want: []string{want}}
	}
	editing := func(c findingCase, edit func(*resolver.Request)) findingCase {
		c.edit = edit
		return c
	}
	checkFindings(t, map[string]findingCase{
		"channel":         held("gone", "plain error ChannelNotFound"),
		"not upgradeable": held("stable", "plain note NotUpgradeable", in("OperatorCondition", "plain.v1", "", "spec: {conditions: [{type: Upgradeable, status: False}]}")),
		"invalid":         editing(held("stable", "plain error InvalidSubscription"), func(r *resolver.Request) { r.Subscriptions[0].VersionRange = "soon" }),
		"out of range":    editing(held("stable", "plain note OutOfRange...=> widen"), func(r *resolver.Request) { r.Subscriptions[0].VersionRange = "1.x" }),
		"package":         editing(held("stable", "plain error PackageNotFound"), func(r *resolver.Request) { r.Subscriptions[0].Package = "absent" }),
		"no catalog":      editing(held("stable", "plain error CatalogNotFound"), func(r *resolver.Request) { r.Catalogs = nil }),
		"failed catalog":  editing(held("stable", "plain error CatalogUnavailable"), func(r *resolver.Request) { r.Catalogs[0].Err = errors.New("down") }),
		"ineligible": editing(held("stable", "plain warning Ineligible"), func(r *resolver.Request) {
			r.Rules = []resolver.Rule{func(*catalog.Bundle) error { return errors.New("no") }}
		}),
	}, checked)
}

func TestNothingPassesForWantOfData(t *testing.T) {
	whole := []string{ownGroup, sourceIn("olm/main", "READY"), crdStoring("other", "v1"), csvOf("lab/old.v1", "")}
	without := func(i int, more ...string) []string {
		return append(slices.Delete(slices.Clone(whole), i, i+1), more...)
	}
	with := func(more ...string) []string { return slices.Concat(whole, more) }
	ledger, modern := following("ledger", "v1", ""), following("modern", "v1", "")
	note := func(parts string) []string { return []string{"/ note NotChecked..." + parts} }
	checkFindings(t, map[string]findingCase{
		"nothing is lacking":     {objects: with(ledger, modern), options: kube.FindingOptions{KubeVersion: "1.31.2"}},
		"manifests":              {objects: []string{proposed(ledger), proposed(modern)}, want: note("only manifests: OperatorGroups, clashes...minKubeVersion and catalogs' health")},
		"bundles' manifests":     {objects: with(following("plain", "stable", "installedCSV: plain.v1"), csvOf("plain.v1", "")), want: note("selector is changed by plain.v2")},
		"the group":              {objects: without(0, proposed(ledger)), want: note("in shop...OperatorGroup")},
		"a rival's group":        {objects: with(ledger, csvOf("lab/ledger.v1", "", widgetOf("ledger", "v1"))), want: note("in lab...OperatorGroup")},
		"a templated target":     {objects: without(0, ledger, groupIn("shop", "'{{ .Values.target }}'")), want: note("in shop")},
		"catalog status":         {objects: without(1, ledger), want: note("reach olm/main")},
		"CRDs":                   {objects: without(2, ledger), want: note("CustomResourceDefinitions")},
		"CSVs":                   {objects: without(3, ledger), want: note("ClusterServiceVersions")},
		"other namespaces' CSVs": {objects: without(3, ledger, csvOf("old.v1", "")), want: note("no CSVs of other namespaces")},
		"plans":                  {objects: with(following("plain", "v1", "installPlanRef: {name: a}")), want: note("InstallPlans")},
		"metadata":               {objects: with(following("vague", "stable", "")), want: note("vague.v1")},
		"once for the run":       {objects: with(modern, groupIn("lab", "lab"), following("lab/future", "stable", "")), want: note("minKubeVersion of future.v1 and modern.v1")},
		"the patch level":        {objects: with(modern), options: kube.FindingOptions{OpenShiftVersion: "4.18"}, want: note("patch level")},
		"the OpenShift version":  {objects: with(following("capped", "v1", "")), want: note("olm.maxOpenShiftVersion of capped.v1")},
		"a catalog's content":    {objects: with(ledger), edit: func(r *resolver.Request) { r.Catalogs[0].Err = errors.New("down") }, want: note("what OLM will do in shop")},
	}, func(f finding.Finding) bool { return !checked(f) })
}

func TestFindingsDescribeOnlyWhatTheyJudge(t *testing.T) {
	for describe, want := range map[bool]string{false: "[] NotChecked", true: "[lazy.v3 lazy.v2] UnsupportedInstallMode"} {
		var fetched []string
		b := catalog.Builder{Describe: func(_ context.Context, bundles []*catalog.Bundle) ([]catalog.BundleSpec, error) {
			name := bundles[0].Name()
			fetched = append(fetched, name)
			return []catalog.BundleSpec{{Package: "lazy", Name: name, InstallModes: map[string][]catalog.InstallMode{"lazy.v2": everyMode, "lazy.v3": onlyAllNamespaces}[name]}}, nil
		}}
		stock(&b, "lazy", make([]catalog.BundleSpec, 3)...)
		findings := findingCase{
			objects: []string{ownGroup, following("lazy", "stable", "")}, options: kube.FindingOptions{Describe: describe},
			edit: func(r *resolver.Request) { r.Catalogs[0].Snapshot = b.Build() },
		}.findings(t)
		if got := fmt.Sprint(fetched, " ", findings[0].Code); got != want {
			t.Errorf("Describe %t: got %s, want %s", describe, got, want)
		}
	}
}

func TestFindingsGiveUpOnAServerThatHasHung(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		asked := 0
		b := catalog.Builder{Describe: func(ctx context.Context, _ []*catalog.Bundle) ([]catalog.BundleSpec, error) {
			asked++
			<-ctx.Done()
			return nil, ctx.Err()
		}}
		stock(&b, "lazy", catalog.BundleSpec{})
		stock(&b, "idle", catalog.BundleSpec{})
		findings := findingCase{
			objects: []string{ownGroup, following("lazy", "stable", ""), following("idle", "stable", "")}, options: kube.FindingOptions{Describe: true},
			edit: func(r *resolver.Request) { r.Catalogs[0].Snapshot = b.Build() },
		}.findings(t)
		if asked != 1 || findings[0].Unchecked != finding.UnsupportedInstallMode {
			t.Errorf("it was asked %d times, and gave %+v", asked, findings)
		}
	})
}
