# Every setting with its default. Your file overrides these, and flags override your file.

inputs: []                 # files, folders or globs, for when the command names none
out: segment-results       # the result folder
k: null                    # number of segments; null chooses one
max_k: 8                   # the most segments that choosing may give
seed: 0
names: {}                  # your own segment names, by id, such as {3: Weekend families}

# Reading. null means "decide from the file".
columns: {}                # role: header; a null header leaves the role out
no_customer: null          # ids that the till gives to anyone without a card, such as [0, 9999]
as_of: null                # later rows are set aside; null is the last date in the data
window_days: null          # use only this many days, up to the as-of date
encoding: null
separator: null
sheet: null
layout: null               # lines, wide (a column per category) or table (a row of numbers per customer)
decimal: null              # point or comma
date_order: null           # day_first, month_first or year_first
timezone: null             # the shop's zone, such as Asia/Shanghai; set it when the export's times are in UTC
price_per: null            # unit or line
discount_unit: null        # rate, percent, amount, unit_amount, flag, name, paid_share, paid_tenths or paid_percent
currency: null             # keep only rows in this currency
max_unreadable_share: 0.05 # above this share of unreadable rows the run stops

sql:                       # read lines from a database instead of files
  url: null
  query: null

features:
  value: true              # spend, visits, basket, recency
  price: true              # discounts, price level, discount x payment
  time: true               # time of day and weekday
  categories: true         # TF-IDF over category names
  rhythm: false            # the spectrum of each customer's visits
  max_categories: 300      # rarer ones are pooled

scaling:
  log: true                # log2(x+1) on money and counts
  rows: false              # centre each customer's category weights on their own mean
  unscaled: []             # blocks that are centred but not z-scored
  balance: true            # weigh blocks so that none drowns the others, and rein in extreme and thin customers

reduction:
  method: pca              # pca, robust, kernel, incremental or autoencoder
  truncation: loadings     # loadings, elbow, variance, fixed or f1
  variance: 0.8            # for variance: the share to keep
  count: 7                 # for fixed: the components to keep
  labels: null             # for f1: a file with a customer column and a label column
  label_column: label

report:
  map: pca                 # pca, tsne or umap
  excel: false             # also write segments.xlsx

tracking:
  experiment: segment
  model_name: segment      # the registered model; schedules use its champion alias

schedule:
  score: "0 2 * * *"
  refit: "0 4 1 * *"
  timezone: null           # null is `timezone`, or else this machine's zone
  webhook: null            # called on drift or failure
  keep_runs: null          # customer files of older runs are removed; null keeps all

sink:                      # also write assignments to a database table
  url: null
  table: customer_segments

dask:
  address: null            # a scheduler, such as tcp://127.0.0.1:8786
