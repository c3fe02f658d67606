package probe

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

const (
	metadataDeadline = 5 * time.Second
	metadataMaxSize  = 4 << 20
	// firstRetryPause keeps within a service's 5 requests a second.
	firstRetryPause = 250 * time.Millisecond
)

// The zero Transport uses no proxy, which the service forbids.
var metadataClient = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// fetch spends at most limit on all its tries together.
func (s Service) fetch(baseURL string, limit, firstPause time.Duration) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	deadline, _ := ctx.Deadline()
	for pause := firstPause; ; pause *= 2 {
		status, body, err := s.get(ctx, strings.TrimRight(baseURL, "/")+s.Path)
		switch {
		case err != nil && ctx.Err() != nil:
			return "", &Error{TimedOut, fmt.Sprintf("it did not answer within %g s", limit.Seconds())}
		case err != nil:
			return "", &Error{Failed, "it could not be reached"}
		case status == http.StatusOK:
			text, err := s.Scrub(body)
			if err != nil {
				return "", &Error{Failed, "its answer was unusable: " + err.Error()}
			}
			return text, nil
		case !worthRetrying(status) || time.Until(deadline) < 2*pause:
			return "", &Error{Failed, fmt.Sprintf("it answered %d %s", status, http.StatusText(status))}
		}
		time.Sleep(pause)
	}
}

// worthRetrying includes 404 and 410, which a booting machine can get.
func worthRetrying(status int) bool {
	return status == http.StatusNotFound || status == http.StatusGone ||
		status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

func (s Service) get(ctx context.Context, url string) (status int, body []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return 0, nil, err
	}
	for name, value := range s.Header {
		request.Header.Set(name, value)
	}
	response, err := metadataClient.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, metadataMaxSize))
	return response.StatusCode, body, err
}
