-- Where a revision holds a claim's quote, or null. Places near the old one come first. "Fleet: 14" is not held by
-- "Fleet: 140": an end of the quote that was the end of a word must still be one.
create or replace function ledger_data.find_quote(p_revision_no bigint, p_claim ledger_data.claims) returns integer
language plpgsql stable as $$
declare
    v_quote text;
    v_starts_word boolean;
    v_ends_word boolean;
    v_length integer;
    v_shift integer;
    v_pieces text[];
    w record;
begin
    if p_revision_no = p_claim.revision_no then
        return p_claim.span_start;
    end if;
    select quote, not ledger_data.runs_on(left(around, margin), quote),
        not ledger_data.runs_on(quote, substr(around, margin + length(quote) + 1))
    into v_quote, v_starts_word, v_ends_word
    from (
        select least(p_claim.span_start, 2) as margin, ledger_data.quote(
            p_claim.tenant_id, p_claim.revision_no, greatest(p_claim.span_start - 2, 0),
            least(p_claim.span_end + 2, p_claim.revision_length)
        ) as around
        offset 0
    ) a, substr(around, margin + 1, p_claim.span_end - p_claim.span_start) quote;
    select length, length - p_claim.revision_length into v_length, v_shift
    from ledger_data.revisions where tenant_id = p_claim.tenant_id and record_no = p_revision_no;

    -- After one edit a quote is as far from the start, or from the end, as it was. After several it is
    -- usually near those places. Only otherwise is all the text read.
    for w in
        select greatest(p_claim.span_start + back, 0) as first, least(p_claim.span_end + ahead, v_length) as last
        from (values
            (-2, 2), (v_shift - 2, v_shift + 2), (least(v_shift, 0) - 20000, greatest(v_shift, 0) + 20000),
            (-p_claim.span_start, v_length)
        ) reach (back, ahead)
    loop
        continue when w.first >= w.last;
        -- Ruling it out on the bytes is much cheaper than decoding a long text.
        exit when w.last - w.first = v_length and (
            select position(convert_to(v_quote, 'UTF8') in body) = 0 from ledger_data.revisions
            where tenant_id = p_claim.tenant_id and record_no = p_revision_no
        );
        v_pieces := string_to_array(ledger_data.quote(p_claim.tenant_id, p_revision_no, w.first, w.last), v_quote);
        for n in 2..cardinality(v_pieces) loop
            -- Where the window cuts off what is beside the quote, a wider one decides.
            continue when n = 2 and w.first > 0 and length(v_pieces[1]) < 2
                or n = cardinality(v_pieces) and w.last < v_length and length(v_pieces[n]) < 2;
            if not (v_starts_word and ledger_data.runs_on(v_pieces[n - 1], v_quote))
                and not (v_ends_word and ledger_data.runs_on(v_quote, v_pieces[n])) then
                return w.first + length(array_to_string(v_pieces[:n - 1], v_quote));
            end if;
        end loop;
        exit when w.first = 0 and w.last = v_length;
    end loop;
    return null;
end
$$;
