package cloudflare

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ledgestore/ledge/functions"
)

const (
	// wrangler holds a batch in memory, and sends three at once.
	batchFiles = 500
	batchBytes = functions.MaxAssetBytes

	maxBatchBodyBytes = 2 * batchBytes // in base64, with the head of each part
	assetWriters      = 64             // which share their syncs

	tokenHeader = "eyJ0eXAiOiJKV1QifQ" //nolint:gosec // It spells {"typ":"JWT"}.
)

// assetClaims is what the bearer of an upload's token may add files to. The token
// has a JWT's shape, because wrangler reads its expiry.
type assetClaims struct {
	Script  string `json:"script"`
	Upload  string `json:"upload"`
	Expires int64  `json:"exp"`
}

// uploadedAssets is how a script's metadata names its files.
type uploadedAssets struct {
	Token  string `json:"jwt"`
	Config struct {
		functions.AssetRules
		BasePath string `json:"base_path"`
	} `json:"config"`
}

func (a *API) assetRoutes() []route {
	return []route{{http.MethodPost, scriptPath + "/assets-upload-session", a.beginAssets}}
}

func (a *API) sign(claims assetClaims) (string, error) {
	payload, err := json.Marshal(claims)
	signed := tokenHeader + "." + base64.RawURLEncoding.EncodeToString(payload)
	return signed + "." + base64.RawURLEncoding.EncodeToString(a.Secrets.Seal(nil, signed)), err
}

func (a *API) verify(token string) (claims assetClaims, _ error) {
	refusal := refuse(http.StatusUnauthorized, codeAuthentication, "the token of the asset upload is wrong, or has expired")
	parts := strings.SplitN(token, ".", 3)
	if len(parts) != 3 || parts[0] != tokenHeader {
		return claims, refusal
	}
	payload, payloadErr := base64.RawURLEncoding.DecodeString(parts[1])
	seal, sealErr := base64.RawURLEncoding.DecodeString(parts[2])
	_, err := a.Secrets.Unseal(seal, parts[0]+"."+parts[1])
	if errors.Join(payloadErr, sealErr, err) != nil || json.Unmarshal(payload, &claims) != nil || time.Now().Unix() >= claims.Expires {
		return assetClaims{}, refusal
	}
	return claims, nil
}

func (a *API) beginAssets(ctx context.Context, c call) (any, error) {
	var body struct{ Manifest functions.AssetManifest }
	if err := c.decodeUpTo(2*functions.MaxManifestBytes, &body); err != nil {
		return nil, err
	}
	upload, err := a.Scripts.BeginAssets(ctx, c.names[0], body.Manifest)
	if err != nil {
		return nil, err
	}
	token, err := a.sign(assetClaims{Script: c.names[0], Upload: upload.ID, Expires: time.Now().Add(functions.AssetUploadLifetime).Unix()})
	return fields{"jwt": token, "buckets": batches(upload.Missing, body.Manifest)}, err
}

// batches divides the files to send among requests.
func batches(hashes []string, files functions.AssetManifest) [][]string {
	sizes := make(map[string]int64, len(files))
	for _, f := range files {
		sizes[f.Hash] = f.Size
	}
	all := [][]string{}
	for len(hashes) > 0 {
		n, total := 1, sizes[hashes[0]]
		for ; n < min(len(hashes), batchFiles) && total+sizes[hashes[n]] <= batchBytes; n++ {
			total += sizes[hashes[n]]
		}
		all, hashes = append(all, hashes[:n]), hashes[n:]
	}
	return all
}

// uploadAssets answers every batch with the token that completes the upload.
// That all files have come is checked when a version names it.
func (a *API) uploadAssets(ctx context.Context, c call) (any, error) {
	token := strings.TrimPrefix(c.Header.Get("authorization"), "Bearer ")
	claims, err := a.verify(token)
	if err != nil {
		return nil, err
	}
	if c.query.Get("base64") != "true" {
		return nil, refuse(http.StatusBadRequest, codeParameter, "files must be sent in base64, with ?base64=true")
	}
	form, err := c.form(maxBatchBodyBytes)
	if err != nil {
		return nil, err
	}
	writers, ctx := errgroup.WithContext(ctx)
	writers.SetLimit(assetWriters)
	err = eachAsset(form, func(hash, contentType string, content []byte) {
		writers.Go(func() error {
			return a.Scripts.PutAsset(ctx, claims.Script, claims.Upload, hash, contentType, bytes.NewReader(content))
		})
	})
	return fields{"jwt": token}, cmp.Or(writers.Wait(), malformed(err))
}

func eachAsset(form *multipart.Reader, put func(hash, contentType string, content []byte)) error {
	for range maxUploadParts + 1 {
		part, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // A wrapped EOF is a form cut short.
			return nil
		}
		if err != nil {
			return err
		}
		content, err := io.ReadAll(base64.NewDecoder(base64.StdEncoding, part))
		if err != nil {
			return err
		}
		contentType := part.Header.Get("Content-Type")
		if contentType == "application/null" { // a form's part cannot be without one
			contentType = ""
		}
		put(part.FormName(), contentType, content)
	}
	return fmt.Errorf("it has more than %d files", maxUploadParts)
}

func (a *API) draftAssets(script string, uploaded *uploadedAssets) (*functions.DraftAssets, error) {
	claims, err := a.verify(uploaded.Token)
	switch {
	case err != nil || claims.Script != script:
		return nil, invalidScript("the token of the asset upload has expired, or is not one for this script: deploy again")
	case strings.Trim(uploaded.Config.BasePath, "/") != "":
		return nil, invalidScript("a base_path for assets is not supported")
	}
	return &functions.DraftAssets{Upload: claims.Upload, AssetRules: uploaded.Config.AssetRules}, nil
}
