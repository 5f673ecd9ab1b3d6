// Controller resolves a cluster's Subscriptions against its CatalogSources. It
// takes the place of OLM's resolver, or advises beside it. It applies no plan.
package main

import (
	"cmp"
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
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/bulkhead/bulkhead/resolver"
	"github.com/bulkhead/bulkhead/resolver/cluster"
)

const usage = `Usage: controller [flags]

Resolves every namespace's Subscriptions, and writes statuses, InstallPlans,
OperatorConditions and Events. Applying the plans is left to another program.
Where OLM runs, pass --advisory or --dry-run: both would write the same statuses.

Flags:
`

type options struct {
	kubeconfig string
	onOutage   resolver.OutagePolicy
	budget     time.Duration
	satOnly    bool
	manager    ctrl.Options
	catalogs   cluster.CatalogOptions
	reconciler cluster.ReconcilerOptions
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
	if err := run(o); err != nil {
		fmt.Fprintln(os.Stderr, "controller:", err)
		os.Exit(1)
	}
}

func parseFlags(args []string) (o options, err error) {
	flags := pflag.NewFlagSet("controller", pflag.ContinueOnError)
	flags.SortFlags = false
	flags.Usage = func() { fmt.Print(usage, flags.FlagUsagesWrapped(100)) }
	flags.StringVar(&o.kubeconfig, "kubeconfig", "", "kubeconfig `file` (default $KUBECONFIG, ~/.kube/config, or the pod's service account)")
	flags.BoolVar(&o.reconciler.Advisory, "advisory", false, "write only Events and metrics, with findings and whether OLM agrees")
	flags.BoolVar(&o.reconciler.DryRun, "dry-run", false, "write nothing, not even a lease, and log what would be written")
	flags.StringSliceVar(&o.catalogs.GlobalNamespaces, "global-namespace", nil, "`namespace` whose catalogs all others see (default openshift-marketplace on OpenShift, and otherwise olm)")
	flags.BoolVar(&o.catalogs.Sources.ShareCredentials, "share-credentials", false, "pull every namespace's catalogs with this process's registry logins, and not only the global one's")
	flags.StringVar((*string)(&o.onOutage), "on-outage", string(resolver.OutageHold), "`policy` for changes that a failed catalog could alter: hold them, or omit the catalog and mark them provisional")
	flags.BoolVar(&o.reconciler.RelevantCatalogsOnly, "relevant-catalogs-only", false, "set CatalogSourcesUnhealthy only for catalogs that matter to the subscription")
	flags.BoolVar(&o.catalogs.Sources.OLMPods, "olm-pods", false, "read catalog images from OLM's pods instead of pulling them; only inside a cluster where OLM runs")
	flags.DurationVar(&o.catalogs.Sources.PollInterval, "poll-interval", 2*time.Minute, "how often to read a gRPC catalog that sets no interval")
	flags.DurationVar(&o.catalogs.Cache.Timeout, "catalog-timeout", 2*time.Minute, "time allowed for one read of a catalog")
	flags.DurationVar(&o.catalogs.Cache.MaxStale, "max-stale", 0, "go on using a failed catalog's content until this long after its last good read")
	flags.DurationVar(&o.budget, "budget", cluster.DefaultBudget, "time that a namespace may spend on what is hard to decide, or 0 for no limit")
	flags.BoolVar(&o.satOnly, "sat-only", false, "put every decision to the SAT solver: slower, with the same answers")
	flags.IntVar(&o.reconciler.Workers, "workers", 4, "how many namespaces to reconcile at once")
	flags.BoolVar(&o.manager.LeaderElection, "leader-elect", false, "work only while holding the lease, so that several replicas can run")
	flags.StringVar(&o.manager.LeaderElectionNamespace, "leader-namespace", "bulkhead-system", "`namespace` of the lease")
	flags.StringVar(&o.manager.Metrics.BindAddress, "metrics-address", ":8080", "`address` that serves /metrics, or 0 for none")
	flags.StringVar(&o.manager.HealthProbeBindAddress, "probe-address", ":8081", "`address` that serves /healthz and /readyz, or 0 for none")
	switch err = flags.Parse(args); {
	case err != nil:
	case flags.NArg() > 0:
		err = fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case o.onOutage != resolver.OutageHold && o.onOutage != resolver.OutageOmit:
		err = fmt.Errorf("--on-outage is %q: want hold or omit", o.onOutage)
	case o.reconciler.Workers <= 0 || o.catalogs.Sources.PollInterval <= 0 || o.catalogs.Cache.Timeout <= 0:
		err = errors.New("--workers, --poll-interval and --catalog-timeout must be positive")
	case o.budget < 0 || o.catalogs.Cache.MaxStale < 0:
		err = errors.New("--budget and --max-stale must not be negative")
	}
	return o, err
}

// adjust is the policy for each request.
func (o options) adjust(r *resolver.Request) {
	r.OnOutage, r.Budget, r.SATOnly = o.onOutage, cmp.Or(o.budget, resolver.NoLimit), o.satOnly
}

func run(o options) error {
	logger := slog.New(slog.NewTextHandler(os.Stderr, nil))
	ctrl.SetLogger(logr.FromSlogHandler(logger.Handler()))
	klog.SetSlogLogger(logger)
	o.catalogs.Cache.Logger, o.reconciler.Logger, o.reconciler.Metrics = logger, logger, metrics.Registry
	o.reconciler.Policy, o.reconciler.Timeout = o.adjust, time.Minute+4*o.budget
	o.manager.Cache, o.manager.LeaderElectionID, o.manager.LeaderElectionReleaseOnCancel = cluster.InformerOptions(), "bulkhead", true
	o.manager.LeaderElection = o.manager.LeaderElection && !o.reconciler.DryRun

	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = o.kubeconfig
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, nil).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return errors.New("no cluster is configured: pass --kubeconfig or set KUBECONFIG")
	} else if err != nil {
		return err
	}
	config.QPS = -1 // leave rate limits to the API server
	manager, err := ctrl.NewManager(config, o.manager)
	if err != nil {
		return fmt.Errorf("reading the cluster, which needs OLM's CRDs: %w", err)
	}
	catalogs, err := cluster.AddCatalogs(manager, o.catalogs)
	if err != nil {
		return err
	}
	synced := func(request *http.Request) error {
		if !manager.GetCache().WaitForCacheSync(request.Context()) {
			return errors.New("the watches have not synced")
		}
		return nil
	}
	err = errors.Join(cluster.AddReconciler(manager, catalogs, o.reconciler),
		manager.AddHealthzCheck("ping", healthz.Ping), manager.AddReadyzCheck("watches", synced))
	if err != nil {
		return err
	}
	return manager.Start(ctrl.SetupSignalHandler())
}
