package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/bulkhead/bulkhead/catalog"
	"github.com/bulkhead/bulkhead/internal/text"
	"github.com/bulkhead/bulkhead/resolver"
)

const usage = `Show what would be installed and upgraded in a cluster, and why. Nothing is changed.

Usage:
  resolve -f PATH... [--catalog NS/NAME=LOCATION]... [flags]

Examples:
  kubectl get catsrc,sub,csv,og,operatorconditions -A -o yaml > cluster.yaml
  resolve -f cluster.yaml --connect
  resolve -f cluster.yaml --catalog olm/community=./catalog -n shop --path
  resolve -f cluster.yaml --catalog olm/community=grpc://localhost:50051 -o dot | dot -Tsvg
  resolve --catalog olm/mine=./catalog      # check a catalog alone

A LOCATION is a folder or file of a file-based catalog, grpc://HOST:PORT for a
registry server, an http(s):// base URL of catalogd, or docker://IMAGE.
A Subscription's annotation bulkhead/version-range limits its versions.

Exit status: 0; 1 if a subscription is Blocked or an object was unreadable;
2 if the command could not run. A failed catalog alone is 0.

Flags:
%s`

type options struct {
	files            []string
	locations        map[catalog.ID]string
	connect          bool
	globalNamespaces []string
	namespace        string
	timeout          time.Duration
	limits           catalog.Limits
	path             bool
	output           string

	onOutage     resolver.OutagePolicy
	kubeVersion  string
	rules        []resolver.Rule
	providedAPIs []catalog.API
	noAdoption   bool
}

func parseFlags(args []string, help io.Writer) (*options, error) {
	o := &options{locations: map[catalog.ID]string{}}
	var catalogs, apis []string
	var openShiftVersion string
	flags := pflag.NewFlagSet("resolve", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.Usage = func() { _, _ = fmt.Fprintf(help, usage, flags.FlagUsagesWrapped(100)) }
	flags.StringArrayVarP(&o.files, "filename", "f", nil, "read objects from `PATH`: a file, a folder of .yaml, .yml and .json files, or - (repeatable)")
	flags.StringArrayVar(&catalogs, "catalog", nil, "say where a catalog's content is, as `NS/NAME=LOCATION` (repeatable)")
	flags.BoolVar(&o.connect, "connect", false, "also dial or pull the locations that CatalogSources name")
	flags.StringSliceVar(&o.globalNamespaces, "global-namespace", []string{"olm", "openshift-marketplace"}, "a namespace `NS` whose catalogs all others see (repeatable)")
	flags.StringVarP(&o.namespace, "namespace", "n", "", "resolve only `NS`, and put objects that have no namespace in it")
	flags.StringVar((*string)(&o.onOutage), "on-outage", string(resolver.OutageOmit), "`POLICY` for changes that a failed catalog could alter: omit marks them, hold withholds them")
	flags.DurationVar(&o.timeout, "catalog-timeout", 2*time.Minute, "time allowed for each catalog")
	flags.StringVar(&o.kubeVersion, "kube-version", "", "refuse bundles that need a Kubernetes later than `V`")
	flags.StringVar(&openShiftVersion, "openshift-version", "", "refuse bundles that support only an OpenShift earlier than `V`")
	flags.StringArrayVar(&apis, "provided-api", nil, "an API that no operator need provide, as `GROUP/VERSION/KIND` (repeatable)")
	flags.BoolVar(&o.noAdoption, "no-adoption", false, "do not let a subscription take over a CSV that was left behind")
	flags.BoolVar(&o.path, "path", false, "follow upgrades until nothing changes, and list the images to mirror")
	flags.StringVarP(&o.output, "output", "o", "table", "`FORMAT`: table, json, yaml, manifests, dot or mermaid")
	addLimitFlags(flags, &o.limits)
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	switch l := o.limits; {
	case flags.NArg() > 0:
		return nil, fmt.Errorf("unexpected argument %s: name files with -f", quoteUnlessSecret(flags.Arg(0)))
	case len(o.files) == 0 && len(catalogs) == 0:
		return nil, errors.New("nothing to read: give -f or --catalog")
	case formats[o.output] == nil:
		return nil, fmt.Errorf("-o is %q: want %s", o.output, text.List(slices.Sorted(maps.Keys(formats)), "or", len(formats)))
	case o.onOutage != resolver.OutageOmit && o.onOutage != resolver.OutageHold:
		return nil, fmt.Errorf("--on-outage is %q: want omit or hold", o.onOutage)
	case o.timeout <= 0:
		return nil, errors.New("--catalog-timeout must be positive")
	case min(l.CatalogBytes, l.ObjectBytes, l.AliasBytes, int64(l.Depth), int64(l.ConstraintBytes)) < 0:
		return nil, errors.New("a --max limit cannot be negative")
	}
	return o, cmp.Or(o.addLocations(catalogs), o.addAPIs(apis),
		o.addRule("--kube-version", o.kubeVersion, resolver.MinKubeVersion),
		o.addRule("--openshift-version", openShiftVersion, resolver.MaxOpenShiftVersion))
}

func addLimitFlags(flags *pflag.FlagSet, limits *catalog.Limits) {
	defaults := limits.WithDefaults()
	flags.Int64Var(&limits.CatalogBytes, "max-catalog-bytes", defaults.CatalogBytes, "limit on one catalog or file, after decompression")
	flags.Int64Var(&limits.ObjectBytes, "max-object-bytes", 0, "limit on one object (default 32 MiB in a catalog, 256 MiB under -f)")
	flags.Int64Var(&limits.AliasBytes, "max-alias-bytes", defaults.AliasBytes, "limit on what one document's YAML aliases expand to")
	flags.IntVar(&limits.Depth, "max-depth", defaults.Depth, "limit on nesting")
	flags.IntVar(&limits.ConstraintBytes, "max-constraint-bytes", defaults.ConstraintBytes, "limit on one olm.constraint")
	flags.Uint64Var(&limits.CELCost, "max-cel-cost", defaults.CELCost, "limit on one evaluation of a CEL rule")
}

// quoteUnlessSecret keeps what may be a location with credentials out of messages.
func quoteUnlessSecret(argument string) string {
	if strings.ContainsAny(argument, "@?") {
		return "(not shown)"
	}
	return fmt.Sprintf("%q", argument)
}

func (o *options) addLocations(catalogs []string) error {
	for _, argument := range catalogs {
		qualified, location, _ := strings.Cut(argument, "=")
		namespace, name, _ := strings.Cut(qualified, "/")
		id := catalog.ID{Namespace: namespace, Name: name}
		if namespace == "" || name == "" || location == "" || strings.ContainsAny(name, "/@:") || strings.ContainsAny(namespace, "@:") {
			return fmt.Errorf("--catalog %s: want NS/NAME=LOCATION", quoteUnlessSecret(argument))
		}
		if scheme, _, ok := strings.Cut(location, "://"); ok && !slices.Contains([]string{"grpc", "http", "https", "docker"}, scheme) {
			return fmt.Errorf("--catalog %s: unknown scheme %s: want grpc, http, https or docker", id, quoteUnlessSecret(scheme))
		}
		if known, ok := o.locations[id]; ok && known != location {
			return fmt.Errorf("--catalog %s is given two locations", id)
		}
		o.locations[id] = location
	}
	return nil
}

func (o *options) addAPIs(apis []string) error {
	for _, api := range apis {
		parts := strings.Split(api, "/")
		if len(parts) != 3 || parts[1] == "" || parts[2] == "" {
			return fmt.Errorf("--provided-api %q: want GROUP/VERSION/KIND", api)
		}
		o.providedAPIs = append(o.providedAPIs, catalog.API{Group: parts[0], Version: parts[1], Kind: parts[2]})
	}
	return nil
}

func (o *options) addRule(flag, version string, newRule func(string) (resolver.Rule, error)) error {
	if version == "" {
		return nil
	}
	rule, err := newRule(version)
	if err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	o.rules = append(o.rules, rule)
	return nil
}
