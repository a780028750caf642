# Answers labcheck's calls with the functions in words.pl.
use strict;
use warnings;
use JSON::PP;

my $json = JSON::PP->new->utf8;
# Replies get a handle of their own, so that what the student prints cannot break one.
open my $replies, '>&', \*STDOUT or die $!;
open STDOUT, '>&', \*STDERR or die $!;
$replies->autoflush(1);

do './words.pl';
my $broken = $@;

while (my $line = <STDIN>) {
    my $call = $json->decode($line);
    my $function = main->can($call->{function});
    my %reply = (id => $call->{id});
    if ($broken) {
        @reply{qw(error message)} = ('SyntaxError', "$broken");
    } elsif (!$function) {
        $reply{absent} = JSON::PP::true;
    } elsif (eval { $reply{value} = $function->(@{ $call->{args} }); 1 }) {
        $reply{args_after} = $call->{args};
    } else {
        @reply{qw(error message)} = "$@" =~ /^(\w+Error)\b:?(.*)/s ? ($1, $2) : ('Error', "$@");
    }
    print {$replies} $json->encode(\%reply), "\n";
}
