-- Null unless a document's id has the form of a digest of its text. Then it is what the id shares with its kin, and owes
-- nothing to the text: the file of a row or message that had no id, or `sha512` for ids such as GraphRAG's.
create or replace function ledger_data.digest_family(p_document_id text) returns text
language sql immutable as $$
    select case
        when p_document_id ~ '^[0-9a-f]{128}$' then 'sha512'
        when p_document_id ~ '#[0-9a-f]{24}(-[0-9]+)?$'
            -- The middle of a long id is a digest of the whole, so that goes too.
            then regexp_replace(regexp_replace(p_document_id, '#[^#]*$', ''), '^(.{100}).{21,}(.{80})$', '\1~\2')
    end
$$;
