package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/bulkhead/bulkhead/internal/redact"
	"github.com/bulkhead/bulkhead/resolver/cluster"
	"github.com/bulkhead/bulkhead/resolver/kube"
)

// liveFlags say which cluster to read, as kubectl's do.
type liveFlags struct {
	kubeconfig string
	context    string
	timeout    time.Duration
}

func (f *liveFlags) addTo(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.context, "context", "", "read the cluster of the kubectl context `NAME`, with any -f on top")
	cmd.Flags().StringVar(&f.kubeconfig, "kubeconfig", "", "read the cluster that the kubeconfig `FILE` names, with any -f on top")
	cmd.Flags().DurationVar(&f.timeout, "request-timeout", time.Minute, "time allowed for each request to the cluster")
	_ = cmd.RegisterFlagCompletionFunc("context", func(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
		config, _ := f.loader().RawConfig()
		for name := range config.Contexts {
			names = append(names, name)
		}
		slices.Sort(names)
		return names, cobra.ShellCompDirectiveNoFileComp
	})
}

func (f *liveFlags) loader() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = f.kubeconfig, nil
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: f.context})
}

// load adds the cluster's objects. Without a namespace in the options, it takes the context's.
func (f *liveFlags) load(ctx context.Context, objects *kube.Objects, options cluster.LoadOptions) (*cluster.Live, error) {
	loader := f.loader()
	config, err := loader.ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, usageError{errors.New("nothing to read: kubectl has no current context; give --context, --kubeconfig, -f or --catalog")}
	} else if err != nil {
		return nil, fmt.Errorf("kubeconfig: %w", err)
	}
	own, _, err := loader.Namespace()
	if err != nil {
		return nil, fmt.Errorf("kubeconfig: %w", err)
	}
	options.Namespace = cmp.Or(options.Namespace, own)
	objects.DefaultNamespace = options.Namespace // where kubectl would put a manifest that names none
	config.Timeout, config.UserAgent, config.WarningHandlerWithContext = f.timeout, "bulkhead/"+buildVersion(), rest.NoWarnings{}
	config.QPS = -1 // requests are few, and made one at a time
	live, err := cluster.Load(ctx, config, objects, options)
	if err != nil {
		return nil, fmt.Errorf("cluster %s: %w", redact.Location(config.Host), err)
	}
	return live, nil
}
