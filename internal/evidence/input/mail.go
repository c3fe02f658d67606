package input

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"net/textproto"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"
)

// savedMail is the text in an .eml file.
type savedMail struct {
	body, attached []byte
	// unread counts the attachments that are neither text nor pictures.
	unread int
}

// openMail returns nil for a text of another kind.
func openMail(content []byte) (*savedMail, error) {
	if !bytes.Contains(bytes.ToLower(content[:min(len(content), 64<<10)]), []byte("\ncontent-type:")) {
		return nil, nil
	}
	message, _ := mail.ReadMessage(bytes.NewReader(content))
	if message == nil || message.Header.Get("Content-Type") == "" {
		return nil, nil
	}
	saved := &savedMail{}
	if err := saved.add(textproto.MIMEHeader(message.Header), message.Body, 0); err != nil {
		return nil, fmt.Errorf("this mail cannot be decoded, so save it as text: %w", err)
	}
	if len(saved.body)+len(saved.attached) == 0 {
		return nil, errors.New("this mail has no plain text: save it as text, and its attachments as files")
	}
	// The subject shows whether the mail is forwarded.
	saved.body = slices.Concat([]byte("Subject: "+message.Header.Get("Subject")+"\n"), saved.body)
	return saved, nil
}

// text has the attachments first, since the body may end in an older mail.
func (m *savedMail) text() []byte { return slices.Concat(m.attached, m.body) }

func (m *savedMail) add(header textproto.MIMEHeader, content io.Reader, depth int) error {
	const maxDepth = 10
	kind, parameters, err := mime.ParseMediaType(cmp.Or(header.Get("Content-Type"), "text/plain"))
	if err != nil {
		return err
	}
	switch strings.ToLower(header.Get("Content-Transfer-Encoding")) {
	case "quoted-printable":
		content = quotedprintable.NewReader(content)
	case "base64":
		content = base64.NewDecoder(base64.StdEncoding, content)
	}
	switch attached := strings.HasPrefix(strings.ToLower(header.Get("Content-Disposition")), "attachment"); {
	case strings.HasPrefix(kind, "multipart/") && depth < maxDepth:
		for parts := multipart.NewReader(content, parameters["boundary"]); ; {
			part, err := parts.NextRawPart()
			if err == io.EOF { //nolint:errorlint // a mail that is cut short gives a wrapped one
				return nil
			} else if err != nil {
				return err
			}
			if err := m.add(part.Header, part, depth+1); err != nil {
				return err
			}
		}
	case kind == "text/plain", kind == "application/json":
		if label := parameters["charset"]; label != "" {
			if content, err = charset.NewReaderLabel(label, content); err != nil {
				return err
			}
		}
		text, err := io.ReadAll(content)
		if attached {
			m.attached = append(append(m.attached, text...), "\n\n"...)
		} else {
			m.body = append(append(m.body, text...), "\n\n"...)
		}
		return err
	case strings.HasPrefix(kind, "image/"), kind == "text/html" && !attached:
	default:
		m.unread++
	}
	return nil
}
