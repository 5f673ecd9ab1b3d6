package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/clusters"
	"github.com/bulkhead/bulkhead/cmd/bulkhead/internal/usage"
	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/check"
)

// clusterFlags say where clusters' objects and catalogs are, and how they are surveyed.
type clusterFlags struct {
	namespaces []string
	inputs     clusters.Inputs
	sources    loaderFlags
	effort     effortFlags
	accept     acceptFlags

	installs     []string // as typed
	onOutage     resolver.OutagePolicy
	providedAPIs []string // as typed
	noAdoption   bool
	ownResolver  bool
}

func (f *clusterFlags) addTo(cmd *cobra.Command) {
	flags, in := cmd.Flags(), &f.inputs
	flags.StringArrayVar(&f.installs, "install", nil, "propose a subscription to `PACKAGE[/CHANNEL][@VERSION]` (repeatable)")
	f.accept.addTo(cmd)

	flags.StringArrayVar(&in.Contexts, "context", nil, "read the cluster of the kubectl context `NAME`, with any -f on top (repeatable)")
	_ = cmd.RegisterFlagCompletionFunc("context", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return in.Kubeconfig.Names(), cobra.ShellCompDirectiveNoFileComp
	})
	flags.StringVar(&in.Kubeconfig.File, "kubeconfig", "", "read the cluster that the kubeconfig `FILE` names, with any -f on top")
	flags.StringArrayVar(&in.Named, "cluster", nil, "read a cluster from a dump or a folder, as `NAME=PATH`, with any -f on top (repeatable)")
	flags.StringArrayVarP(&in.Files, "filename", "f", nil, "read objects from `PATH`: a file, a folder, or - (repeatable)")
	flags.StringArrayVar(&in.Exclude, "exclude", nil, "skip the files and folders that match `GLOB`, as in a .gitignore (repeatable)")
	flags.StringArrayVarP(&f.namespaces, "namespace", "n", nil, "ask only about `NS`, and put objects that have no namespace in it")
	flags.StringVar(&in.KubeVersion, "kube-version", "", "refuse bundles that need a Kubernetes later than `V`")
	flags.StringVar(&in.OpenShiftVersion, "openshift-version", "", "refuse bundles that support only an OpenShift earlier than `V`")

	flags.StringArrayVar(&in.Catalogs, "catalog", nil, "say where a catalog's content is, as `[NS/NAME=]LOCATION`; NAME alone is a ClusterCatalog (repeatable)")
	flags.BoolVar(&in.Connect, "connect", false, "also dial or pull the locations that the objects in files name")
	flags.StringSliceVar(&in.GlobalNamespaces, "global-namespace", nil, "the namespace `NS` whose catalogs all others see (default: olm or openshift-marketplace, whichever the cluster uses)")

	flags.BoolVar(&f.ownResolver, "own-resolver", false, "the cluster runs this resolver in place of OLM's")
	addChoice(cmd, &f.onOutage, "on-outage", "", "`POLICY` for changes that a failed catalog could alter: omit marks them, hold withholds them",
		string(resolver.OutageOmit), string(resolver.OutageHold))
	flags.StringArrayVar(&f.providedAPIs, "provided-api", nil, "an API that no operator need provide, as `GROUP/VERSION/KIND` (repeatable)")
	flags.BoolVar(&f.noAdoption, "no-adoption", false, "do not let a subscription take over a CSV that was left behind")

	f.sources.addTo(cmd)
	flags.DurationVar(&in.Kubeconfig.Timeout, "request-timeout", time.Minute, "time allowed for each request to a cluster")
	f.effort.addTo(cmd, "namespace")
}

// open reads the clusters, for the caller to load and to survey with the options.
func (f *clusterFlags) open(ctx context.Context, c Console) (fleet *clusters.Fleet, options check.Options, err error) {
	if len(slices.Compact(f.namespaces)) > 1 {
		return nil, options, usage.Errorf("-n takes one namespace: leave it out to ask about all")
	}
	f.inputs.Namespace = cmp.Or(f.namespaces...)
	if f.inputs.Loader, err = f.sources.loader(c); err != nil {
		return nil, options, err
	}
	if options.Policy, err = f.policy(); err != nil {
		return nil, options, err
	}
	if options.Accept, err = f.accept.read(ctx, f.sources.Limits); err != nil {
		return nil, options, err
	}
	for _, argument := range f.installs {
		rest, version, pinned := strings.Cut(argument, "@")
		name, channel, _ := strings.Cut(rest, "/")
		if name == "" || pinned && version == "" {
			return nil, options, usage.Errorf("--install %s: want PACKAGE, with any /CHANNEL and @VERSION", redact.Quote(argument))
		}
		options.Proposal.Install = append(options.Proposal.Install, check.Install{Package: name, Channel: channel, Version: version})
	}
	options.OwnResolver = f.ownResolver
	f.inputs.Stdin, f.inputs.Proposes, f.inputs.Kubeconfig.UserAgent = c.Stdin, len(f.installs) > 0, "bulkhead/"+buildVersion()
	fleet, err = f.inputs.Read(ctx)
	return fleet, options, err
}

// policy sets the fields of a request that are the same in every namespace.
func (f *clusterFlags) policy() (func(*resolver.Request), error) {
	if err := f.effort.validate(); err != nil {
		return nil, err
	}
	var provided []catalog.API
	for _, api := range f.providedAPIs {
		parts := strings.Split(api, "/")
		if len(parts) != 3 || parts[1] == "" || parts[2] == "" {
			return nil, usage.Errorf("--provided-api %q: want GROUP/VERSION/KIND", api)
		}
		provided = append(provided, catalog.API{Group: parts[0], Version: parts[1], Kind: parts[2]})
	}
	var rules []resolver.Rule
	for _, version := range []struct {
		flag, value string
		newRule     func(string) (resolver.Rule, error)
	}{
		{"--kube-version", f.inputs.KubeVersion, resolver.MinKubeVersion},
		{"--openshift-version", f.inputs.OpenShiftVersion, resolver.MaxOpenShiftVersion},
	} {
		if version.value == "" {
			continue
		}
		rule, err := version.newRule(version.value)
		if err != nil {
			return nil, usage.Errorf("%s: %w", version.flag, err)
		}
		rules = append(rules, rule)
	}
	return func(r *resolver.Request) {
		r.OnOutage, r.NoAdoption, r.Budget, r.SATOnly, r.ProvidedAPIs, r.Rules = f.onOutage, f.noAdoption, f.effort.budget, f.effort.satOnly, provided, rules
	}, nil
}
