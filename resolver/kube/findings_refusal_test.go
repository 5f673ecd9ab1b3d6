package kube_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/finding"
)

func TestFindingsOfRefusals(t *testing.T) {
	// Each case has a healthy subscription, plain, beside a suspect.
	beside := func(culprit string, objects ...string) findingCase {
		c := findingCase{objects: append([]string{ownGroup, sourceIn("olm/main", "READY"), following("plain", "stable", "")}, objects...)}
		if culprit != "" {
			c.want = []string{"plain error RefusedByOLM: OLM will resolve nothing in shop..." + culprit}
		}
		return c
	}
	seeing := func(c findingCase, view catalog.View) findingCase {
		view.ID = catalog.ID{Namespace: "shop", Name: "other"}
		c.edit = func(r *resolver.Request) { r.Catalogs = append(r.Catalogs, view) }
		return c
	}
	unread, empty := catalog.View{Err: errors.New("no route")}, catalog.View{Snapshot: new(catalog.Snapshot)}
	var headless catalog.Builder
	stock(&headless, "split", supporting(everyMode), supporting(everyMode))
	headless.AddChannel(catalog.ChannelSpec{Package: "split", Name: "both", Entries: []catalog.EntrySpec{{Name: "split.v1"}, {Name: "split.v2"}}})
	invalid := catalog.View{Snapshot: headless.Build()}
	fromOther := func(s string) string {
		return strings.Replace(s, "source: main, sourceNamespace: olm", "source: other, sourceNamespace: shop", 1)
	}
	failForward := in("OperatorGroup", "g", "", "spec: {upgradeStrategy: TechPreviewUnsafeFailForward}")
	upgrading := following("pinned", "stable", "installedCSV: pinned.v2")
	providedOutside := beside(`"issuing" cannot be satisfied`, following("issuing", "stable", ""))
	providedOutside.edit = func(r *resolver.Request) {
		r.ProvidedAPIs = []catalog.API{{Group: "outside.example.io", Version: "v1", Kind: "Issuer"}}
	}
	checkFindings(t, map[string]findingCase{
		"a failing catalog":                    seeing(beside("shop/other is TRANSIENT_FAILURE", sourceIn("other", "TRANSIENT_FAILURE")), empty),
		"one that is connecting":               seeing(beside("", sourceIn("other", "CONNECTING")), empty),
		"one that it cannot see":               beside("", sourceIn("lab/other", "TRANSIENT_FAILURE")),
		"one that only we cannot read":         seeing(beside("", sourceIn("other", "READY"), fromOther(following("split", "stable", "")), following("needy", "stable", "")), unread),
		"one that opm will not serve":          seeing(beside("the registry of shop/other will not start"), invalid),
		"an invalid channel":                   seeing(beside("invalid in shop/other", sourceIn("other", "READY"), fromOther(following("split", "both", ""))), invalid),
		"a catalog that the cluster lacks":     beside(`"split" names catalog shop/other`, fromOther(following("split", "stable", ""))),
		"one that manifests lack":              {objects: []string{ownGroup, following("plain", "stable", ""), fromOther(following("split", "stable", ""))}},
		"an empty source":                      beside("", in("Subscription", "pinned", "", "spec: {name: pinned}")),
		"a missing package":                    beside(`"plian" names a package`, following("plian", "stable", "")),
		"no package":                           beside("names no package", in("Subscription", "s", "", "spec: {source: main}")),
		"a held neighbour's missing channel":   beside(`"pinned" names a channel`, following("pinned", "gone", "installedCSV: pinned.v1"), csvOf("pinned.v1", "")),
		"a neighbour with no upgrade path":     beside("", following("pinned", "stable", "installedCSV: pinned.v7"), csvOf("pinned.v7", "")),
		"a missing dependency":                 beside("MissingDependency", following("needy", "stable", "")),
		"an API that OLM does not know of":     providedOutside,
		"a bad version range":                  beside("", strings.Replace(following("pinned", "stable", ""), "uid: u", "annotations: {bulkhead/version-range: soon}", 1)),
		"an unparsable candidate":              beside("garbled.v1", following("garbled", "stable", "")),
		"a CSV to adopt":                       beside("created over CSV pinned.v2", following("pinned", "stable", ""), csvOf("pinned.v2", "")),
		"an installed bundle's unmet need":     beside("requires", csvOf("old.v1", "", catalog.RequiresPackage("absent", "1.x"))),
		"two installed providers":              beside("both installed", csvOf("a.v1", "", widgetOf("w", "v1")), csvOf("b.v1", "", widgetOf("w", "v1"))),
		"a withdrawn bundle":                   beside("olm.deprecated", csvOf("old.v1", "", catalog.Property{Type: "olm.deprecated", Value: []byte("{}")})),
		"a malformed annotation":               beside("odd", in("ClusterServiceVersion", "odd", "annotations: {operatorframework.io/properties: '{'}", "spec: {}")),
		"an upgrade under way":                 beside("", upgrading, csvOf("pinned.v1", "phase: Replacing"), csvOf("pinned.v2", "phase: Installing")),
		"a failed upgrade":                     beside("to pinned.v2 is stuck", upgrading, csvOf("pinned.v1", "phase: Replacing"), csvOf("pinned.v2", "phase: Failed")),
		"one under fail-forward":               beside("", failForward, upgrading, csvOf("pinned.v1", "phase: Replacing"), csvOf("pinned.v2", "phase: Failed")),
		"one whose old CSV has failed too":     beside("is stuck", failForward, upgrading, csvOf("pinned.v1", "phase: Failed"), csvOf("pinned.v2", "phase: Failed")),
		"one bundle from two channels":         beside(`"twin" wants pinned`, following("pinned", "v1", ""), strings.Replace(following("pinned", "twin", ""), "name: pinned", "name: twin", 1)),
		"a skipped startingCSV":                beside("", following("skippy", "fast, startingCSV: skippy.v1", "")),
		"a skipped startingCSV that is needed": beside("which its channel skips", following("skippy", "fast, startingCSV: skippy.v1", ""), following("client", "stable", "")),
	}, func(f finding.Finding) bool { return f.Subscription == "plain" })
}

func TestWhoIsToldOfARefusal(t *testing.T) {
	const failed = "conditions: [{type: ResolutionFailed, status: True, reason: ConstraintsNotSatisfiable, message: too bad}]"
	checkFindings(t, map[string]findingCase{
		"not the culprit, nor one with nothing to do": {
			objects: []string{ownGroup, following("needy", "stable", ""), following("plain", "stable", "installedCSV: plain.v2"), csvOf("plain.v2", "")},
			want:    []string{"needy error MissingDependency"},
		},
		"one that OLM has marked": {
			objects: []string{ownGroup, following("needy", "stable", failed), following("plain", "stable", "installedCSV: plain.v2, "+failed), csvOf("plain.v2", "")},
			want: []string{
				"needy error MissingDependency", "needy error ResolutionFailed (follows)",
				"plain error RefusedByOLM", `plain error ResolutionFailed (follows)...(ConstraintsNotSatisfiable): too bad => correct or delete subscription "needy"`,
			},
		},
		"an adopter, though it is up to date": {
			objects: []string{ownGroup, following("plain", "stable", ""), csvOf("plain.v2", "")},
			want:    []string{`plain error RefusedByOLM...=> set status.installedCSV...$ -n shop patch subscriptions.operators.coreos.com plain --subresource status`},
		},
		"an adopter whose catalog is not at hand": {
			objects: []string{ownGroup, following("plain", "stable", ""), csvOf("plain.v2", "")}, edit: func(r *resolver.Request) { r.Catalogs = nil },
			want: []string{"plain error CatalogNotFound", "plain error RefusedByOLM...created over CSV plain.v2"},
		},
		"a neighbour gets the culprit's remedy": {
			objects: []string{ownGroup, following("pinned", "stabel", ""), following("plain", "stable", "")},
			want:    []string{"pinned error ChannelNotFound", `plain error RefusedByOLM...=> move subscription "pinned" to channel stable...[Channel]`},
		},
		"a refusal that lies ahead": {
			objects: []string{ownGroup, following("souring", "stable", "installedCSV: souring.v1"), csvOf("souring.v1", "")},
			want:    []string{"souring error RefusedByOLM: 1 step from now...souring.v3", "souring warning Ineligible"},
		},
		"a refusal that we cannot explain": {
			objects: []string{ownGroup, following("plain", "stable", failed)},
			want:    []string{"plain error ResolutionFailed: OLM could not resolve shop"},
		},
	}, checked)
}
