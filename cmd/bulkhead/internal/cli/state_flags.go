package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/resolver"
)

// stateFlags say where a cluster's objects and catalogs are, and how it resolves.
type stateFlags struct {
	input   inputFlags
	sources sourceFlags
	effort  effortFlags
	live    *liveFlags // nil in a program that never reads a cluster

	// reportsRemarks says that the output will tell what could not be read, so that standard error need not.
	reportsRemarks bool

	catalogs         []string // as typed
	connect          bool
	globalNamespaces []string
	namespace        string
	installs         []string // as typed

	onOutage         resolver.OutagePolicy
	kubeVersion      string
	openShiftVersion string
	providedAPIs     []string // as typed
	noAdoption       bool
}

// addTo adds the flags that the commands of bulkhead share.
func (f *stateFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.installs, "install", nil, "propose a subscription to `PACKAGE[/CHANNEL]` (repeatable)")
	f.live = new(liveFlags)
	f.live.addTo(cmd)
	flags := cmd.Flags()
	f.input.addTo(cmd)
	flags.StringArrayVar(&f.catalogs, "catalog", nil, "say where a catalog's content is, as `[NS/NAME=]LOCATION` (repeatable)")
	flags.BoolVar(&f.connect, "connect", false, "also dial or pull the locations that CatalogSources name")
	flags.StringSliceVar(&f.globalNamespaces, "global-namespace", []string{"olm", "openshift-marketplace"}, "a namespace `NS` whose catalogs all others see (repeatable)")
	flags.StringVarP(&f.namespace, "namespace", "n", "", "resolve only `NS`, and put objects that have no namespace in it")
	addChoice(cmd, &f.onOutage, "on-outage", "", "`POLICY` for changes that a failed catalog could alter: omit marks them, hold withholds them",
		string(resolver.OutageOmit), string(resolver.OutageHold))
	flags.StringVar(&f.kubeVersion, "kube-version", "", "refuse bundles that need a Kubernetes later than `V`")
	flags.StringVar(&f.openShiftVersion, "openshift-version", "", "refuse bundles that support only an OpenShift earlier than `V`")
	flags.StringArrayVar(&f.providedAPIs, "provided-api", nil, "an API that no operator need provide, as `GROUP/VERSION/KIND` (repeatable)")
	flags.BoolVar(&f.noAdoption, "no-adoption", false, "do not let a subscription take over a CSV that was left behind")
	f.effort.addTo(cmd, "namespace")
	f.sources.addTo(cmd)
}

// policy returns the fields of a request that are the same in every namespace.
func (f *stateFlags) policy(kubeVersion, openShiftVersion string) (resolver.Request, error) {
	if err := cmp.Or(f.effort.validate(), f.sources.validate()); err != nil {
		return resolver.Request{}, err
	}
	policy := resolver.Request{OnOutage: f.onOutage, NoAdoption: f.noAdoption, Budget: f.effort.budget, SATOnly: f.effort.satOnly}
	for _, api := range f.providedAPIs {
		parts := strings.Split(api, "/")
		if len(parts) != 3 || parts[1] == "" || parts[2] == "" {
			return policy, usagef("--provided-api %q: want GROUP/VERSION/KIND", api)
		}
		policy.ProvidedAPIs = append(policy.ProvidedAPIs, catalog.API{Group: parts[0], Version: parts[1], Kind: parts[2]})
	}
	for _, version := range []struct {
		flag, value string
		newRule     func(string) (resolver.Rule, error)
	}{
		{"--kube-version", kubeVersion, resolver.MinKubeVersion},
		{"--openshift-version", openShiftVersion, resolver.MaxOpenShiftVersion},
	} {
		if version.value == "" {
			continue
		}
		rule, err := version.newRule(version.value)
		if err != nil {
			return policy, usagef("%s: %w", version.flag, err)
		}
		policy.Rules = append(policy.Rules, rule)
	}
	return policy, nil
}
