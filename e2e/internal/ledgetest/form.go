package ledgetest

import (
	"mime/multipart"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// PostForm uploads an object as a browser does, with a form that root has signed.
func (b Bucket) PostForm(key, contentType string, content []byte) Reply {
	t := b.server.t
	t.Helper()
	signed, err := s3.NewPresignClient(b.server.S3).PresignPostObject(t.Context(), &s3.PutObjectInput{Bucket: b.Name, Key: &key},
		func(o *s3.PresignPostOptions) { o.Conditions = []any{map[string]string{"Content-Type": contentType}} })
	Must(t, err)
	signed.Values["Content-Type"] = contentType

	var body strings.Builder
	form := multipart.NewWriter(&body)
	for name, value := range signed.Values {
		Must(t, form.WriteField(name, value))
	}
	file, err := form.CreateFormFile("file", "upload")
	Must(t, err)
	_, err = file.Write(content)
	Must(t, err)
	Must(t, form.Close())
	return b.server.Fetch(http.MethodPost, b.server.URL.JoinPath(*b.Name).String(), body.String(), "Content-Type", form.FormDataContentType())
}
