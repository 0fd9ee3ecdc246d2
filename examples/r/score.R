# Scores a table from R, after building glue.c here:  Rscript score.R bank.json < answers.txt
# Each line holds a person's answers in the bank's item order, with NA or nan where missing.
dyn.load(paste0("glue", .Platform$dynlib.ext))

load_bank <- function(path) .Call("load_bank", path.expand(path))

item_names <- function(bank) .Call("item_names", bank)

# Takes a data frame with a numeric column for each item, in any order.
score <- function(bank, responses) {
  answers <- t(as.matrix(responses[item_names(bank)]))
  stopifnot(is.numeric(answers) || is.logical(answers))
  storage.mode(answers) <- "double"
  result <- .Call("score", bank, answers)
  estimates <- setNames(as.data.frame(result[[1]]), result[[2]])
  data.frame(estimates, status = result[[3]], n_answered = result[[4]], n_ignored = result[[5]])
}

bank <- load_bank(commandArgs(trailingOnly = TRUE)[1])
responses <- read.table(file("stdin"), na.strings = c("NA", "nan"))
names(responses) <- item_names(bank)
write.csv(score(bank, responses), row.names = FALSE)
