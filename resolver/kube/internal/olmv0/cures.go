package olmv0

import (
	"regexp"
	"slices"

	"github.com/operator-framework/api/pkg/operators/v1alpha1"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/internal/upgrades"
	"github.com/bulkhead/bulkhead/resolver/kube/internal/store"
)

// cure is the next step for a failure that recurs. OLM records these only as text, so
// they are known by the words of its message. The templates take the pattern's groups.
type cure struct {
	pattern *regexp.Regexp
	next    string
	// deletes, if set, is the Deployment that the step deletes.
	deletes string
}

// cures are tried in order.
var cures = []cure{
	{
		pattern: regexp.MustCompile(`Deployment\.\w+ "([^"]+)" is invalid: .*\bspec\.selector: .*immutable`),
		next:    "delete Deployment $1, whose selector cannot be changed; OLM creates it again with the new one", deletes: "$1",
	},
	{
		pattern: regexp.MustCompile(`schema for "([^"]+)".*conversion webhook for`),
		next: "bring back the conversion webhook of CRD $1; if its operator is gone, back up the CRD's objects " +
			"and remove its spec.conversion",
	},
	{
		pattern: regexp.MustCompile(`conversion webhook for ([^/ ]+)/\w+, Kind=(\w+)`),
		next: "bring back the conversion webhook of the CRD for $2 in $1; if its operator is gone, back up the CRD's objects " +
			"and remove its spec.conversion",
	},
	{
		pattern: regexp.MustCompile(`risk of data loss updating "?([^" :]+)"?: new CRD removes version (\S+)`),
		next:    "rewrite the objects of CRD $1 in a version that the new CRD keeps, then remove $2 from its status.storedVersions",
	},
	{
		pattern: regexp.MustCompile(`validating existing CRs against new CRD's schema for "([^"]+)".*(?:error validating|is too restrictive)`),
		next:    "correct the objects of CRD $1 that the new schema refuses",
	},
	{
		pattern: regexp.MustCompile(`serviceaccounts? "([^"]+)" not found`),
		next:    "create ServiceAccount $1, which OLM does not create a second time",
	},
	{
		pattern: regexp.MustCompile(`[Uu]ser "system:serviceaccount:[^:"]+:([^"]+)"`),
		next:    "grant ServiceAccount $1, as which OLM installs here, what it was refused",
	},
	{
		pattern: regexp.MustCompile(`api-server resource not found installing \w+ [^:]+: GroupVersionKind ([^ ,]+), Kind=(\w+)`),
		next:    "install what serves $2 in $1; if Kubernetes has dropped that API, it takes a release of the operator that does without it",
	},
	{
		pattern: regexp.MustCompile(`(?:failed to populate resolver cache from source|error using catalog(?:source)?) ([\w./-]+)`),
		next:    "repair CatalogSource $1, which OLM could not read",
	},
}

// cureFor returns the step for one of OLM's messages, if it is a known one.
func (in *inspection) cureFor(message string) nextStep {
	for _, c := range cures {
		match := c.pattern.FindStringSubmatchIndex(message)
		if match == nil {
			continue
		}
		expand := func(template string) string { return string(c.pattern.ExpandString(nil, template, message, match)) }
		if c.deletes != "" {
			return kubectl(expand(c.next), in.namespace, "delete deployment", expand(c.deletes))
		}
		return advice(expand(c.next))
	}
	return nextStep{}
}

// cureUnmet returns the step for a pending CSV's first unmet requirement.
func (in *inspection) cureUnmet(csv *v1alpha1.ClusterServiceVersion) nextStep {
	requirements := unmet(csv)
	if len(requirements) == 0 {
		return in.describeCSV(csv)
	}
	r := requirements[0]
	owned := slices.ContainsFunc(csv.Spec.CustomResourceDefinitions.Owned, func(crd v1alpha1.CRDDescription) bool { return crd.Name == r.Name })
	switch absent := r.Status == v1alpha1.RequirementStatusReasonNotPresent; {
	case r.Kind == v1alpha1.ClusterServiceVersionKind:
		return advice("upgrade the cluster, or use an older version of the operator")
	case r.Kind == serviceAccountKind && absent:
		return kubectl("create ServiceAccount "+r.Name+", which OLM does not create a second time", in.namespace, "create serviceaccount", r.Name)
	case r.Kind == serviceAccountKind && len(r.Dependents) == 0:
		return kubectl("remove the ownerReferences of ServiceAccount "+r.Name+", which tie it to another CSV",
			in.namespace, "patch serviceaccount", r.Name, "--type", "merge", "-p", `{"metadata":{"ownerReferences":null}}`)
	case r.Kind == serviceAccountKind:
		return advice("restore the roles and bindings that give ServiceAccount " + r.Name + " the permissions that the CSV lists")
	case r.Kind == store.CRDKind && owned:
		return advice("apply CRD " + r.Name + " from the operator's bundle, with the version that the CSV lists")
	case r.Kind == store.CRDKind:
		return advice("install the operator that provides CRD " + r.Name + "; OLM then carries on")
	}
	return advice("install or repair what serves " + r.Kind + " " + r.Name + "; OLM then carries on")
}

func (in *inspection) describeCSV(csv *v1alpha1.ClusterServiceVersion) nextStep {
	return kubectl("read the conditions and events of CSV "+csv.Name, in.namespace, "describe clusterserviceversion", csv.Name)
}

// skipperOf returns a later release that a subscription can reach without the named one, or nil.
func (in *inspection) skipperOf(s resolver.Subscription, failed, previous string) *catalog.Bundle {
	pkg := in.packageOf(s)
	bundle := func(name string) *catalog.Bundle {
		if i := slices.IndexFunc(in.first.State.Installed, func(c resolver.Installed) bool { return c.Bundle.Name() == name }); i >= 0 {
			return in.first.State.Installed[i].Bundle
		}
		return pkg.Bundle(name)
	}
	for _, channel := range upgrades.Followed(pkg, s) {
		if bundle(failed) == nil {
			return nil
		}
		for _, b := range channel.AppendSuccessors(nil, bundle(failed)) {
			if channel.Replaces(b.Name()) != failed || bundle(previous) != nil && slices.Contains(channel.AppendSuccessors(nil, bundle(previous)), b) {
				return b
			}
		}
	}
	return nil
}
