# Segment's schedules for a Prefect work pool. To get this file with your own values filled in:
#   segment serve --config segment.yaml --work-pool POOL > prefect.yaml
# Then, with PREFECT_API_URL set and Segment installed where the worker runs:
#   prefect worker start --pool POOL --type process --limit 1 --install-policy never
#   prefect --no-prompt deploy --all
name: segment
pull: []  # the flows come from the installed package

definitions:
  parameters: &parameters
    config: /srv/shop/segment.yaml
  work_pool: &work_pool
    name: segment
    job_variables:
      working_dir: /srv/shop  # relative paths in the config start here
      env:
        SEGMENT_HOME: /srv/shop/.segment  # must outlive each run: it holds earlier fits and the lock between runs
        DO_NOT_TRACK: "1"
        PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: "false"

deployments:
  - name: segment
    entrypoint: segment.flows.scheduled_scoring
    parameters: *parameters
    work_pool: *work_pool
    schedules:
      - cron: "0 2 * * *"
        timezone: UTC
  - name: segment
    entrypoint: segment.flows.scheduled_refit
    parameters: *parameters
    work_pool: *work_pool
    schedules:
      - cron: "0 4 1 * *"
        timezone: UTC
