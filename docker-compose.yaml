# Airflow 3 on PostgreSQL, Redis and Celery. It needs Docker Compose 2.24 or later. docs/deploy.md is the manual.
#
#   echo AIRFLOW_UID=$(id -u) >> .env
#   docker compose up --build --detach --wait --scale worker=2
#   docker compose exec api-server cat /run/keys/admin_password    # for "admin" at http://localhost:8080
#
# The config is include/eigenscout.toml, and the tables appear in include/store/published.

x-health: &health
  interval: 30s
  timeout: 30s
  retries: 5
  start_period: 120s

x-airflow: &airflow
  build: .
  user: "${AIRFLOW_UID:-50000}:0"
  init: true
  restart: unless-stopped
  environment:
    AIRFLOW__CORE__EXECUTOR: CeleryExecutor
    AIRFLOW__CORE__AUTH_MANAGER: airflow.providers.fab.auth_manager.fab_auth_manager.FabAuthManager
    AIRFLOW__CORE__DAGS_FOLDER: /opt/eigenscout/dags
    AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION: ${AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION:-false}
    AIRFLOW__CORE__LOAD_EXAMPLES: "false"
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://api-server:8080/execution/
    AIRFLOW__CELERY__WORKER_CONCURRENCY: ${AIRFLOW__CELERY__WORKER_CONCURRENCY:-2}
    # Tasks are forked from a worker, so they find this imported. It takes seconds, and two tasks a night need it.
    AIRFLOW__CELERY__EXTRA_CELERY_CONFIG: '{"imports": ["great_expectations"]}'
    # The API server reads task logs from this volume, so no service runs a log server.
    AIRFLOW__LOGGING__BASE_LOG_FOLDER: /var/log/airflow
    AIRFLOW__LOGGING__DAG_PROCESSOR_CHILD_PROCESS_LOG_DIRECTORY: /var/log/airflow/dag_processor
    # `prepare` makes these at the first start, so no two installations share one.
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN_CMD: cat /run/keys/database_url
    AIRFLOW__CELERY__BROKER_URL_CMD: cat /run/keys/broker_url
    AIRFLOW__CORE__FERNET_KEY_CMD: cat /run/keys/fernet_key
    AIRFLOW__API__SECRET_KEY_CMD: cat /run/keys/api_secret
    AIRFLOW__API_AUTH__JWT_SECRET_CMD: cat /run/keys/jwt_secret
    GX_ANALYTICS_ENABLED: "false"
  env_file:
    - path: .env  # AWS_ACCESS_KEY_ID, AIRFLOW_CONN_..., and any setting that is not fixed above
      required: false
  volumes:
    - ./dags:/opt/eigenscout/dags:ro,z
    - ./include:/opt/eigenscout/include:z
    - keys:/run/keys:ro
    - logs:/var/log/airflow
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

services:
  prepare:
    build: .
    user: "0:0"
    network_mode: none
    command: >-
      python /opt/eigenscout/scripts/prepare_volumes.py --secrets /run/keys --postgres postgres:5432 --redis redis:6379
      --store /opt/eigenscout/include/store --owner ${AIRFLOW_UID:-50000}
    volumes:
      - ./include:/opt/eigenscout/include:z
      - keys:/run/keys

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: airflow
      POSTGRES_DB: airflow
      POSTGRES_PASSWORD_FILE: /run/keys/postgres_password
    volumes:
      - keys:/run/keys:ro
      - database:/var/lib/postgresql/data
    healthcheck:
      <<: *health
      test: pg_isready --dbname postgresql://airflow@postgres:5432/airflow
    depends_on:
      prepare: {condition: service_completed_successfully}

  redis:
    image: redis:7.2
    restart: unless-stopped
    command: redis-server /run/keys/redis.conf
    volumes:
      - keys:/run/keys:ro
    healthcheck:
      <<: *health
      test: REDISCLI_AUTH=$$(cat /run/keys/redis_password) redis-cli -u redis://redis:6379 ping | grep PONG
    depends_on:
      prepare: {condition: service_completed_successfully}

  migrate:
    <<: *airflow
    restart: "no"
    # The navigation bar shows Player map only to roles that may list the plugins.
    command:
      - sh
      - -c
      - >-
        airflow db migrate &&
        airflow users create --username admin --role Admin --firstname Airflow --lastname Admin --email admin@localhost
        --password "$$(cat /run/keys/admin_password)" &&
        airflow roles add-perms Viewer User --action can_read --resource Plugins
    depends_on:
      postgres: {condition: service_healthy}

  api-server:
    <<: *airflow
    command: airflow api-server
    ports:
      - 127.0.0.1:${AIRFLOW_PORT:-8080}:8080
    healthcheck:
      <<: *health
      test: >-
        python -c "from urllib.request import urlopen; urlopen('http://api-server:8080/api/v2/monitor/health')"

  scheduler:
    <<: *airflow
    command: airflow scheduler --skip-serve-logs
    healthcheck:
      <<: *health
      test: airflow jobs check --job-type SchedulerJob --local

  dag-processor:
    <<: *airflow
    command: airflow dag-processor
    healthcheck:
      <<: *health
      test: airflow jobs check --job-type DagProcessorJob --local

  triggerer:
    <<: *airflow
    command: airflow triggerer --skip-serve-logs
    healthcheck:
      <<: *health
      test: airflow jobs check --job-type TriggererJob --local

  worker:
    <<: *airflow
    # A pid file that outlives a crash would keep the restarted container's worker from starting.
    command:
      - sh
      - -c
      - >-
        rm -f "$$AIRFLOW_HOME/airflow-worker.pid" &&
        exec airflow celery worker --skip-serve-logs --celery-hostname "celery@$$HOSTNAME"
    stop_grace_period: 5m  # time to finish the tasks in hand
    healthcheck:
      <<: *health
      test: >-
        celery --app airflow.providers.celery.executors.celery_executor.app
        inspect ping --timeout 10 --destination "celery@$$HOSTNAME"
    depends_on:
      api-server: {condition: service_healthy}
      redis: {condition: service_healthy}

volumes:
  keys:
  database:
  logs:
