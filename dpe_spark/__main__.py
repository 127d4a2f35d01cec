from dpe_spark.cli import main

main()
