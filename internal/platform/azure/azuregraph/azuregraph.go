// Package azuregraph lists VMs with their disks and network interfaces through
// Azure Resource Graph. It only reads.
package azuregraph

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/to"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resourcegraph/armresourcegraph"

	"sapwood/internal/platform/azure/azureexport"
)

// Query selects all that a check uses. Paging needs the order, and the id.
const Query = "Resources | where type in~ ('" + azureexport.TypeVM + "', '" + azureexport.TypeDisk + "', '" + azureexport.TypeNIC + "')" +
	" | project id, name, type, location, zones, resourceGroup, subscriptionId, managedBy, sku, tags, properties | order by id asc"

// PublicEndpoint is Resource Manager's address in Azure's public cloud.
const PublicEndpoint = "https://management.azure.com"

const (
	pageRows     = 1000
	maxRetries   = 5
	tryTimeout   = time.Minute
	maxQuotaWait = time.Minute
)

// Request says whom to ask for what.
type Request struct {
	Credential azcore.TokenCredential
	// Endpoint is the scheme and host of Resource Manager.
	Endpoint string
	// Subscriptions are IDs. None stands for all that the login may read.
	Subscriptions []string
	// Progress is told the rows so far after each page.
	Progress func(rows, total int)
	// Transport is nil for the SDK's own.
	Transport policy.Transporter
}

// List fetches every page. It returns no partial list, which would pass for a whole landscape.
func List(ctx context.Context, request Request) (azureexport.Export, error) {
	quota := &quotaPolicy{}
	service := cloud.ServiceConfiguration{Endpoint: request.Endpoint, Audience: request.Endpoint}
	client, err := armresourcegraph.NewClient(request.Credential, &arm.ClientOptions{
		DisableRPRegistration: true, // it would change the subscription
		ClientOptions: policy.ClientOptions{
			Cloud:            cloud.Configuration{Services: map[cloud.ServiceName]cloud.ServiceConfiguration{cloud.ResourceManager: service}},
			Retry:            policy.RetryOptions{MaxRetries: maxRetries, TryTimeout: tryTimeout},
			PerRetryPolicies: []policy.Policy{quota}, Transport: request.Transport,
		},
	})
	if err != nil {
		return azureexport.Export{}, err
	}
	query := armresourcegraph.QueryRequest{
		Query: new(Query), Subscriptions: to.SliceOfPtrs(request.Subscriptions...),
		Options: &armresourcegraph.QueryRequestOptions{Top: new(int32(pageRows)), ResultFormat: new(armresourcegraph.ResultFormatObjectArray)},
	}
	if len(request.Subscriptions) == 0 {
		query.Subscriptions = nil
	}
	var export azureexport.Export
	tokens := map[string]bool{}
	for rows := 0; ; {
		page, err := client.Resources(ctx, query, nil)
		if err != nil {
			return azureexport.Export{}, explain(err)
		}
		added, err := addPage(&export, page.Data)
		if err != nil {
			return azureexport.Export{}, err
		}
		if rows += added; request.Progress != nil && page.TotalRecords != nil {
			request.Progress(rows, int(*page.TotalRecords))
		}
		switch last := page.SkipToken == nil || *page.SkipToken == ""; {
		case last && page.ResultTruncated != nil && *page.ResultTruncated == armresourcegraph.ResultTruncatedTrue:
			return azureexport.Export{}, fmt.Errorf("the answer was cut off after %d rows: name fewer subscriptions at a time", rows)
		case last:
			return export, nil
		case tokens[*page.SkipToken]:
			return azureexport.Export{}, errors.New("the service sent the same page twice: try again")
		}
		tokens[*page.SkipToken], query.Options.SkipToken = true, page.SkipToken
		select {
		case <-time.After(quota.wait):
		case <-ctx.Done():
			return azureexport.Export{}, ctx.Err()
		}
	}
}

func addPage(export *azureexport.Export, data any) (rows int, err error) {
	list, ok := data.([]any)
	if !ok {
		return 0, errors.New("the answer holds no list of rows")
	}
	document, err := json.Marshal(list)
	if err == nil {
		err = export.Add(document)
	}
	return len(list), err
}

// quotaPolicy follows the headers by which Resource Graph asks a user to pause.
type quotaPolicy struct {
	// wait is the pause that the latest reply asked for.
	wait time.Duration
}

// Do implements policy.Policy.
func (q *quotaPolicy) Do(request *policy.Request) (*http.Response, error) {
	response, err := request.Next()
	if q.wait = 0; err != nil || response.Header.Get("x-ms-user-quota-remaining") != "0" {
		return response, err
	}
	if clock, err := time.Parse(time.TimeOnly, response.Header.Get("x-ms-user-quota-resets-after")); err == nil {
		q.wait = min(clock.Sub(time.Date(0, 1, 1, 0, 0, 0, 0, time.UTC)), maxQuotaWait)
	}
	// The SDK's retries know only Retry-After.
	if response.StatusCode == http.StatusTooManyRequests && response.Header.Get("Retry-After") == "" && q.wait > 0 {
		response.Header.Set("Retry-After", strconv.Itoa(int(q.wait.Seconds())))
	}
	return response, nil
}

// explain puts the cause and the next step in place of the SDK's dump of the exchange.
func explain(err error) error {
	refusal, ok := errors.AsType[*azcore.ResponseError](err)
	if !ok {
		return err
	}
	var body struct {
		Error struct {
			Details []struct{ Message string }
		}
	}
	answer := strings.TrimSpace(fmt.Sprintf("it answered %d %.80s", refusal.StatusCode, refusal.ErrorCode))
	if json.NewDecoder(refusal.RawResponse.Body).Decode(&body) == nil && len(body.Error.Details) > 0 {
		answer += fmt.Sprintf(" (%.300s)", body.Error.Details[0].Message)
	}
	switch refusal.StatusCode {
	case http.StatusUnauthorized:
		return fmt.Errorf(`the login was not accepted: %s; run "az login" again, in the subscriptions' tenant`, answer)
	case http.StatusForbidden:
		return fmt.Errorf("access was denied: %s; the login needs the Reader role on the subscriptions", answer)
	case http.StatusTooManyRequests:
		return fmt.Errorf("still throttled after %d retries: %s; try again in a minute", maxRetries, answer)
	default:
		return errors.New(answer)
	}
}
