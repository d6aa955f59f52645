import subprocess
from pathlib import Path

import kubernetes_validate
import pytest
import yaml

from dcproxy.cli.flags import given_settings
from dcproxy.cli.tag import tag
from dcproxy.config.load import load_config
from dcproxy.config.registry import Registry
from tests.servers import find_program
from tests.servers.programs import CHECKOUT


def rendered(folder):
    command = [find_program("kubectl"), "kustomize", CHECKOUT / "deploy/kubernetes" / folder]
    return list(yaml.safe_load_all(subprocess.check_output(command)))


def of_kind(objects, kind):
    return [each for each in objects if each["kind"] == kind]


def pods(objects):
    crons = [each["spec"]["jobTemplate"] for each in of_kind(objects, "CronJob")]
    return [
        job["spec"]["template"] for job in (*of_kind(objects, "Job"), *of_kind(objects, "Deployment"), *crons)
    ]


def flags(pod, tmp_path, number=0):
    """What `dcproxy tag` makes of the pod's arguments, with its secret in `tmp_path`."""
    (tmp_path / "headers").write_text("Authorization: Basic abc\n")
    command, *arguments = (
        each.replace("$(JOB_COMPLETION_INDEX)", str(number)).replace("/etc/dcproxy-secret", str(tmp_path))
        for each in pod["spec"]["containers"][0]["args"]
    )
    assert command == "tag"
    with tag.make_context(command, arguments) as context:
        return context.params | given_settings()


@pytest.mark.parametrize("folder", ["tag/job", "tag/cron", "tag/follow"])
def test_the_objects_are_valid_and_each_pod_finds_its_files(folder, tmp_path):
    objects, proxy = rendered(folder), rendered("model-volume")
    for each in objects:
        kubernetes_validate.validate(each, "1.33", strict=True)
    (settings,) = of_kind(objects, "ConfigMap")
    (tmp_path / "config.yaml").write_text(settings["data"]["config.yaml"])
    config = load_config(tmp_path / "config.yaml", Registry())
    assert pods(objects)
    for pod in pods(objects):
        volumes = {volume["name"]: volume for volume in pod["spec"]["volumes"]}
        mounts = pod["spec"]["containers"][0]["volumeMounts"]
        at = {Path(mount["mountPath"]): volumes[mount["name"]] for mount in mounts}
        assert at[flags(pod, tmp_path)["config"].parent]["configMap"]["name"] == settings["metadata"]["name"]
        claim = at[config.model.parent]["persistentVolumeClaim"]["claimName"]
        assert claim == of_kind(proxy, "PersistentVolumeClaim")[0]["metadata"]["name"]
        assert "secret" in at[Path("/etc/dcproxy-secret")]
        assert flags(pod, tmp_path)["headers"]["Authorization"] == "Basic abc"
        assert (
            not of_kind(proxy, "Service")[0]["spec"]["selector"].items() <= pod["metadata"]["labels"].items()
        )


def test_the_jobs_pods_do_every_slice_once(tmp_path):
    (job,) = of_kind(rendered("tag/job"), "Job")
    count, pod = job["spec"]["completions"], job["spec"]["template"]
    assert job["spec"]["completionMode"] == "Indexed"
    assert [flags(pod, tmp_path, each)["part"] for each in range(count)] == [(i, count) for i in range(count)]


def test_the_cron_job_does_the_whole_index_alone(tmp_path):
    objects = rendered("tag/cron")
    assert [flags(pod, tmp_path)["part"] for pod in pods(objects)] == [(0, 1)]
    assert {each["spec"]["concurrencyPolicy"] for each in of_kind(objects, "CronJob")} == {"Forbid"}


def test_the_follower_is_restarted_and_offers_its_metrics(tmp_path):
    objects = rendered("tag/follow")
    [pod], [deployment] = pods(objects), of_kind(objects, "Deployment")
    given, [port] = flags(pod, tmp_path), pod["spec"]["containers"][0]["ports"]
    assert (given["follow"], given["part"], given["metrics"][1]) == (True, (0, 1), port["containerPort"])
    assert pod["spec"]["restartPolicy"] == "Always"
    assert deployment["spec"]["selector"]["matchLabels"] == pod["metadata"]["labels"]
