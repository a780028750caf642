use strict;
use warnings;

# Takes a reference to an array of words, and returns a reference to a hash of their counts.
# With no words, it dies with a message that starts with "ValueError".
sub count_words {
    die "NotImplementedError";
}
