use strict;
use warnings;

sub count_words {
    my ($words) = @_;
    die "ValueError: there are no words" unless @$words;
    my %counts;
    $counts{$_}++ for @$words;
    return \%counts;
}
