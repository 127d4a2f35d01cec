"""A daily run on a cluster, for Airflow 3."""

from datetime import datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

with DAG("dpe_spark", schedule="@daily", start_date=datetime(2027, 1, 1), max_active_runs=1):
    BashOperator(
        task_id="run",
        cwd="/srv/dpe-spark",
        bash_command=(
            "spark-submit --master yarn --properties-file conf/cluster.properties "
            "jobs/run.py s3a://news/dumps --lake s3a://news/lake --config conf/cluster.toml"
        ),
        skip_on_exit_code=3,  # the lake is busy
        retries=2,
    )
