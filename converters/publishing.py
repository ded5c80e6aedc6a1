"""Uploading an export or a trained model to the Hugging Face Hub."""

import hashlib
import tempfile
from dataclasses import dataclass
from pathlib import Path

import httpx
from huggingface_hub import CommitOperationAdd, HfApi
from huggingface_hub.errors import HfHubHTTPError, OfflineModeIsEnabled

from useevents.converters.export_folder import MANIFEST, file_hash, read_manifest
from useevents.errors import UserError
from useevents.files import read_json

_RUN_RECORD = "training.json"
_MODEL_FILES = (
    *(_RUN_RECORD, "README.md", "config.json", "generation_config.json", "model*.safetensors*"),
    *("tokenizer*", "special_tokens_map.json", "added_tokens.json", "vocab.json", "merges.txt"),
)


@dataclass(frozen=True)
class Upload:
    folder: Path
    repo_type: str
    files: list[str]
    tag: str
    content_hash: str | None = None
    """A dataset's. A model's tag is made from its content, and so cannot clash."""

    def __str__(self) -> str:
        size = sum((self.folder / name).stat().st_size for name in self.files)
        return f"{self.repo_type} {self.tag} ({len(self.files)} files, {size / 1e6:,.1f} MB)"


def plan_upload(folder: Path) -> Upload:
    """Only what useevents wrote is uploaded, whatever else the folder holds."""
    manifest = read_manifest(folder)
    if manifest and manifest.kind == "dataset" and manifest.release:
        for name, digest in manifest.files.items():
            if file_hash(folder / name) != digest:
                raise UserError(
                    f"{folder / name} is not as it was exported. Change the study, and export again."
                )
        files = [*manifest.files, MANIFEST]
        return Upload(folder, "dataset", files, f"v{manifest.release.version}", manifest.release.content_hash)
    if not (folder / _RUN_RECORD).is_file():
        raise UserError(
            f"{folder} has no dataset or model. Name a folder that 'useevents export' or 'train' wrote."
        )
    run = read_json(folder / _RUN_RECORD)
    weights = sorted(folder.glob("model*.safetensors"))
    if not weights or not isinstance(run, dict) or run.get("step") != run.get("steps"):
        raise UserError(
            f"Training in {folder} has not finished. Run the same 'useevents train' to resume it."
        )
    files = sorted(path.name for pattern in _MODEL_FILES for path in folder.glob(pattern) if path.is_file())
    digest = hashlib.sha256(" ".join(str(file_hash(path)) for path in weights).encode()).hexdigest()
    return Upload(folder, "model", files, f"weights-{digest[:12]}")


def publish(upload: Upload, repo: str, *, public: bool) -> str:
    """Returns a line for the user. Running it again finishes what was cut short."""
    try:
        return _publish(HfApi(), upload, repo, public)
    except HfHubHTTPError as error:
        if error.response.status_code in (401, 403):
            raise UserError(
                f"The Hub does not let you write to {repo}. Set HF_TOKEN to a token with write access."
            ) from None
        raise UserError(f"The Hub refused the upload: {error.server_message or error}") from None
    except (httpx.HTTPError, OfflineModeIsEnabled, RuntimeError) as error:
        raise UserError(f"The upload did not finish ({error}). Run the command again.") from None
    except ValueError as error:  # How the library reports a bad name or bad metadata in the card.
        raise UserError(f"Cannot publish to {repo}: {error}") from None


def _publish(api: HfApi, upload: Upload, repo: str, public: bool) -> str:
    kind = upload.repo_type
    url = api.create_repo(repo, repo_type=kind, private=not public, exist_ok=True)
    repo = url.repo_id
    is_private = api.repo_info(repo, repo_type=kind).private
    if not is_private and not public:
        raise UserError(
            f"{repo} is public, so nothing was uploaded. Add --public, or name another repository."
        )
    is_tagged = upload.tag in {tag.name for tag in api.list_repo_refs(repo, repo_type=kind).tags}
    if is_tagged and upload.content_hash and _tagged_content(api, upload, repo) != upload.content_hash:
        raise UserError(f"{repo} already has a {upload.tag} with other events. Name another repository.")
    commit = api.create_commit(
        repo,
        [CommitOperationAdd(name, upload.folder / name) for name in upload.files],
        commit_message=f"Publish {upload.tag}",
        repo_type=kind,
    )
    if not is_tagged:
        api.create_tag(repo, tag=upload.tag, revision=commit.oid, repo_type=kind)
    return f"Published {upload.tag} at {url}, which is {'private' if is_private else 'public'}."


def _tagged_content(api: HfApi, upload: Upload, repo: str) -> str | None:
    if not api.file_exists(repo, MANIFEST, repo_type=upload.repo_type, revision=upload.tag):
        return None
    with tempfile.TemporaryDirectory() as folder:
        api.hf_hub_download(repo, MANIFEST, repo_type=upload.repo_type, revision=upload.tag, local_dir=folder)
        manifest = read_manifest(Path(folder))
    return manifest.release.content_hash if manifest and manifest.release else None
