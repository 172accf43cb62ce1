schemas:
  Metric:
    required: [description, sources]
