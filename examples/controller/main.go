// Controller resolves a cluster's Subscriptions against its CatalogSources, and
// writes statuses, InstallPlans and OperatorConditions. It does not apply plans.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/pflag"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/bulkhead/bulkhead/cache"
	"github.com/bulkhead/bulkhead/resolver"
)

const usage = `Usage: controller [flags]

Resolves every namespace's Subscriptions against the CatalogSources that it can
see, and writes statuses, InstallPlans and OperatorConditions. A failed catalog
affects only what depends on it. Applying the plans is left to another program.

On a cluster that runs OLM, pass --dry-run: both would write the same statuses.

Examples:
  controller --dry-run          log what it would write in the current context
  controller --leader-elect     run in a pod, with the roles of rbac.yaml

Flags:
`

type options struct {
	kubeconfig           string
	globalNamespaces     []string
	onOutage             resolver.OutagePolicy
	relevantCatalogsOnly bool
	pollInterval         time.Duration
	catalogTimeout       time.Duration
	workers              int
	dryRun               bool
	leaderElect          bool
	leaderNamespace      string
	metricsAddress       string
	probeAddress         string
}

func main() {
	o, err := parseFlags(os.Args[1:])
	if errors.Is(err, pflag.ErrHelp) {
		return
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "controller: %v; see --help\n", err)
		os.Exit(2)
	}
	if err := run(ctrl.SetupSignalHandler(), o); err != nil {
		fmt.Fprintln(os.Stderr, "controller:", err)
		os.Exit(1)
	}
}

func parseFlags(args []string) (o options, err error) {
	flags := pflag.NewFlagSet("controller", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.Usage = func() { fmt.Print(usage, flags.FlagUsagesWrapped(100)) }
	flags.StringVar(&o.kubeconfig, "kubeconfig", "", "kubeconfig `file` (default $KUBECONFIG, ~/.kube/config, or the pod's service account)")
	flags.BoolVar(&o.dryRun, "dry-run", false, "write nothing, not even a lease, and log what would be written")
	flags.StringSliceVar(&o.globalNamespaces, "global-namespace", []string{"olm", "openshift-marketplace"}, "`namespace` whose catalogs all others see; repeatable")
	flags.StringVar((*string)(&o.onOutage), "on-outage", string(resolver.OutageHold), "`policy` for changes that a failed catalog could alter: hold them, or omit the catalog and mark them provisional")
	flags.BoolVar(&o.relevantCatalogsOnly, "relevant-catalogs-only", false, "set CatalogSourcesUnhealthy only for catalogs that matter to the subscription")
	flags.DurationVar(&o.pollInterval, "poll-interval", 2*time.Minute, "how often to read a gRPC catalog that sets no interval")
	flags.DurationVar(&o.catalogTimeout, "catalog-timeout", 2*time.Minute, "time allowed for one read of a catalog")
	flags.IntVar(&o.workers, "workers", 4, "how many namespaces to reconcile at once")
	flags.BoolVar(&o.leaderElect, "leader-elect", false, "work only while holding the lease, so that several replicas can run")
	flags.StringVar(&o.leaderNamespace, "leader-namespace", "bulkhead-system", "`namespace` of the lease")
	flags.StringVar(&o.metricsAddress, "metrics-address", ":8080", "`address` that serves /metrics, or 0 for none")
	flags.StringVar(&o.probeAddress, "probe-address", ":8081", "`address` that serves /healthz and /readyz, or 0 for none")
	switch err = flags.Parse(args); {
	case err != nil:
	case flags.NArg() > 0:
		err = fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case o.onOutage != resolver.OutageHold && o.onOutage != resolver.OutageOmit:
		err = fmt.Errorf("--on-outage is %q: want hold or omit", o.onOutage)
	case o.workers <= 0 || o.pollInterval <= 0 || o.catalogTimeout <= 0:
		err = errors.New("--workers, --poll-interval and --catalog-timeout must be positive")
	}
	return o, err
}

func run(ctx context.Context, o options) error {
	logger := slog.New(slog.NewTextHandler(os.Stderr, nil))
	ctrl.SetLogger(logr.FromSlogHandler(logger.Handler()))
	klog.SetSlogLogger(logger)

	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = o.kubeconfig
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, nil).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return errors.New("no cluster is configured: pass --kubeconfig or set KUBECONFIG")
	} else if err != nil {
		return err
	}
	config.QPS = -1 // leave rate limits to the API server

	manager, err := ctrl.NewManager(config, ctrl.Options{
		Cache:                         informerOptions(),
		Metrics:                       metricsserver.Options{BindAddress: o.metricsAddress},
		HealthProbeBindAddress:        o.probeAddress,
		LeaderElection:                o.leaderElect && !o.dryRun,
		LeaderElectionID:              "bulkhead",
		LeaderElectionNamespace:       o.leaderNamespace,
		LeaderElectionReleaseOnCancel: true,
	})
	if err != nil {
		return fmt.Errorf("reading the cluster, which needs OLM's CRDs: %w", err)
	}
	contents := cache.New(cache.Options{Timeout: o.catalogTimeout, Logger: logger})
	defer contents.Close()
	r := &reconciler{
		options:   o,
		informers: manager.GetCache(),
		catalogs:  &catalogs{cache: contents, informers: manager.GetCache(), live: manager.GetAPIReader(), pollInterval: o.pollInterval},
		writer:    writer{client: manager.GetClient(), dryRun: o.dryRun},
		metrics:   registerMetrics(contents),
	}
	synced := func(request *http.Request) error {
		if !manager.GetCache().WaitForCacheSync(request.Context()) {
			return errors.New("the watches have not synced")
		}
		return nil
	}
	if err := errors.Join(r.watch(ctx, manager), manager.AddHealthzCheck("ping", healthz.Ping), manager.AddReadyzCheck("watches", synced)); err != nil {
		return err
	}
	return manager.Start(ctx)
}
