-- What extracted an entity or an event, and from where. Null for one that was not extracted.
create or replace function ledger_data.as_folder_extraction(
    r ledger_data.reading, p_extractor_version text, p_revision_no bigint, p_start integer, p_end integer
) returns table (extraction json)
language sql stable as $$
    select case when p_extractor_version is not null then json_build_object(
        'extractor_version', p_extractor_version,
        'source_revision', (
            select revision from ledger_data.revisions where tenant_id = r.tenant_id and record_no = p_revision_no
        ),
        'source_span', json_build_object('start', p_start, 'end', p_end)
    ) end
$$;
