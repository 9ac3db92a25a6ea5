package dev.tracevault.testing;

import java.nio.file.Path;

/** Makes databases with MaxMind's own Perl writer. */
public final class MaxMindFiles {
    private static final String WRITER = """
            use MaxMind::DB::Writer::Tree; use JSON::PP;
            my ($file, $type, $version, $json) = @ARGV;
            my %types = (autonomous_system_number => 'uint32', registered_country => 'map',
                         country => $type =~ /ipinfo/ ? 'utf8_string' : 'map');
            my $tree = MaxMind::DB::Writer::Tree->new(
                ip_version => $version, record_size => 24, database_type => $type, languages => ['en'],
                description => {en => 'test'}, remove_reserved_networks => 0,
                map_key_type_callback => sub { $types{$_[0]} // 'utf8_string' });
            my $records = decode_json($json);
            $tree->insert_network($_, $records->{$_}) for keys %$records;
            open my $out, '>:raw', $file or die; $tree->write_tree($out);
            """;

    private MaxMindFiles() {}

    /** The records are a JSON object keyed by subnet. */
    public static Path write(Path folder, String type, int ipVersion, String records) throws Exception {
        Outside.require(Outside.succeeds("perl", "-MMaxMind::DB::Writer::Tree", "-e1"), "Perl's MaxMind::DB::Writer");
        Path file = folder.resolve(type);
        Outside.run("perl", "-e", WRITER, file.toString(), type, String.valueOf(ipVersion), records);
        return file;
    }
}
